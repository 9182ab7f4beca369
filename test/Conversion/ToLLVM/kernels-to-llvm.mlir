// REQUIRES: x86
// RUN: q-opt %s --convert-q-kernels-to-llvm=target=x86-64-v3 | FileCheck %s
// RUN: not q-opt %s --convert-q-kernels-to-llvm=target=abacus 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown target 'abacus'; expected 'host' or an LLVM CPU name, such as 'x86-64-v3'

// CHECK:       module attributes {llvm.target_triple = "x86_64-

// CHECK-LABEL: llvm.func @rounds_while_converting(
// CHECK-SAME:    no_unwind, target_cpu = "x86-64-v3"
// CHECK-NEXT:    llvm.call_intrinsic "llvm.lrint"(%arg0) : (vector<8xf32>) -> vector<8xi32>
func.func @rounds_while_converting(%x: vector<8xf32>) -> vector<8xi32> {
  %0 = math.roundeven %x : vector<8xf32>
  %1 = arith.fptosi %0 : vector<8xf32> to vector<8xi32>
  return %1 : vector<8xi32>
}

// CHECK-LABEL: llvm.func @other_conversions(
// CHECK-NOT:     lrint
// CHECK:         llvm.intr.roundeven
// CHECK-NEXT:    llvm.fptosi {{.+}} to i64
// CHECK-NEXT:    llvm.fptosi %arg0 : f32 to i32
func.func @other_conversions(%x: f32) -> (i64, i32) {
  %0 = math.roundeven %x : f32
  %1 = arith.fptosi %0 : f32 to i64
  %2 = arith.fptosi %x : f32 to i32
  return %1, %2 : i64, i32
}

// CHECK-LABEL: llvm.func @skips_lossless_narrowing(
// CHECK-NEXT:    llvm.add %arg0, %arg1
func.func @skips_lossless_narrowing(%x: i32, %y: i32) -> i32 {
  %0 = arith.trunci %x overflow<nuw> : i32 to i8
  %1 = arith.extui %0 : i8 to i32
  %2 = arith.trunci %y overflow<nsw> : i32 to i8
  %3 = arith.extsi %2 : i8 to i32
  %4 = arith.addi %1, %3 : i32
  return %4 : i32
}

// CHECK-LABEL: llvm.func @keeps_other_narrowing(
// CHECK:         llvm.sext {{.+}} : i8 to i32
// CHECK:         llvm.zext {{.+}} : i8 to i64
// CHECK:         llvm.zext {{.+}} : i8 to i32
func.func @keeps_other_narrowing(%x: i32) -> (i32, i64, i32) {
  %0 = arith.trunci %x overflow<nuw> : i32 to i8
  %other_sign = arith.extsi %0 : i8 to i32
  %other_width = arith.extui %0 : i8 to i64
  %1 = arith.trunci %x : i32 to i8
  %unflagged = arith.extui %1 : i8 to i32
  return %other_sign, %other_width, %unflagged : i32, i64, i32
}

// CHECK-LABEL: llvm.func @polynomials(
// CHECK-NOT:     {{llvm.call|llvm.intr.(exp|tanh|fma)}}
// CHECK:         llvm.intr.fmuladd
// CHECK-NOT:     {{llvm.call|llvm.intr.(exp|tanh|fma)}}
// CHECK:         llvm.return
func.func @polynomials(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.exp %x : vector<8xf32>
  %1 = math.erf %0 : vector<8xf32>
  %2 = math.tanh %1 : vector<8xf32>
  return %2 : vector<8xf32>
}

// CHECK-LABEL: llvm.func @library_calls(
// CHECK:         llvm.intr.log(%arg0)
// CHECK:         llvm.intr.exp(%arg1)
// CHECK:         llvm.call @erf(
func.func @library_calls(%x: f32, %y: f64) -> (f32, f64) {
  %0 = math.log %x : f32
  %1 = math.exp %y : f64
  %2 = math.erf %1 : f64
  return %0, %2 : f32, f64
}

// CHECK-LABEL: llvm.func internal @kernel(
func.func private @kernel() {
  return
}

// CHECK-LABEL: llvm.func internal @kernels_stay_apart(
// CHECK-SAME:    no_inline
func.func private @kernels_stay_apart() {
  return
}
