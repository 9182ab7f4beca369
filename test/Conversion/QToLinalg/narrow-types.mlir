// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @narrow_types_fill_bytes(
// CHECK-SAME:    %arg0: tensor<?xi8>, %arg1: tensor<?xi8>, %arg2: tensor<?xi8>, %arg3: tensor<?xi16>)
// CHECK-NEXT:    arith.constant dense<[-8, 7]> : tensor<2xi8>
// CHECK-NEXT:    arith.constant dense<[3, 1]> : tensor<2xi8>
// CHECK-NEXT:    arith.constant dense<15> : tensor<2xi8>
// CHECK-NEXT:    arith.constant dense<16256> : tensor<i16>
func.func @narrow_types_fill_bytes(%a: tensor<?xi2>, %b: tensor<?xf4E2M1FN>, %c: tensor<?xf8E5M2>, %d: tensor<?xf16>) {
  %0 = q.constant dense<[-8, 7]> : tensor<2xi4>
  %1 = q.constant dense<[3, 1]> : tensor<2xui2>
  %2 = q.constant dense<-6.0> : tensor<2xf4E2M1FN>
  %3 = q.constant dense<1.0> : tensor<bf16>
  return
}

// CHECK-LABEL: func @low_bits(
func.func @low_bits(%x: tensor<?xi8>) {
  // CHECK:      arith.shli %in
  // CHECK-NEXT: arith.shrsi
  %0 = q.cast %x : tensor<?xi8> -> tensor<?xi4>
  // CHECK:      arith.andi %in, %c3_i8
  %1 = q.cast %x : tensor<?xi8> -> tensor<?xui2>
  return
}

// CHECK-LABEL: func @halves_compute_in_f32(
// CHECK:         arith.extf {{.+}} : f16 to f32
// CHECK:         arith.addf {{.+}} : f32
// CHECK:         arith.truncf {{.+}} : f32 to f16
// CHECK:         linalg.yield {{.+}} : i16
func.func @halves_compute_in_f32(%x: tensor<?xf16>) {
  %0 = q.elementwise add %x, %x : (tensor<?xf16>, tensor<?xf16>) -> tensor<?xf16>
  return
}

// CHECK-LABEL: func @other_floats_are_only_bits(
// CHECK-NOT:     {{extf|truncf|bf16|f8E}}
// CHECK:         linalg.yield {{.+}} : i8
func.func @other_floats_are_only_bits(%x: tensor<?xbf16>) {
  %0 = q.cast %x saturate : tensor<?xbf16> -> tensor<?xf8E4M3FN>
  return
}

// CHECK-LABEL: func @quantize_to_32_bits(
// CHECK:         arith.divf {{.+}} : f32
// CHECK:         arith.addf {{.+}} : f64
// CHECK:         arith.fptoui {{.+}} : f64 to i32
func.func @quantize_to_32_bits(%x: tensor<?xf32>, %s: tensor<f32>, %z: tensor<ui32>) {
  %0 = q.quantize %x, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<ui32>) -> tensor<?xui32>
  return
}
