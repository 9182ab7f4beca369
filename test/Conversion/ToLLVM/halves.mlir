// REQUIRES: x86
// RUN: q-opt %s --convert-q-kernels-to-llvm=target=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,F16C
// RUN: q-opt %s --convert-q-kernels-to-llvm=target=x86-64 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BITS --implicit-check-not=fpext --implicit-check-not=fptrunc

// CHECK-LABEL: llvm.func @from_half(
// F16C-NEXT:     llvm.fpext %arg0 : vector<8xf16> to vector<8xf32>
// BITS:          llvm.bitcast %arg0 : vector<8xf16> to vector<8xi16>
// BITS:          llvm.bitcast {{.+}} : vector<8xi32> to vector<8xf32>
func.func @from_half(%x: vector<8xf16>) -> vector<8xf32> {
  %0 = arith.extf %x : vector<8xf16> to vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: llvm.func @to_half(
// F16C-NEXT:     llvm.fptrunc %arg0 : f32 to f16
// BITS:          llvm.bitcast %arg0 : f32 to i32
// BITS:          llvm.bitcast {{.+}} : i16 to f16
func.func @to_half(%x: f32) -> f16 {
  %0 = arith.truncf %x : f32 to f16
  return %0 : f16
}

// CHECK-LABEL: llvm.func @other_floats(
// CHECK-NEXT:    llvm.fpext %arg0 : f32 to f64
// CHECK-NEXT:    llvm.fptrunc %arg1 : f64 to f32
func.func @other_floats(%x: f32, %y: f64) -> (f64, f32) {
  %0 = arith.extf %x : f32 to f64
  %1 = arith.truncf %y : f64 to f32
  return %0, %1 : f64, f32
}
