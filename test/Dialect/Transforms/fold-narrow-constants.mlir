// RUN: q-opt %s --q-fold-constants | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: q-opt %s --q-fold-constants=widen-weights | FileCheck %s --check-prefixes=CHECK,WIDE

// 257 is a tie that goes to 256, and 90000 overflows f16.
// CHECK-LABEL: func @rounds_after_each_operation(
// CHECK-NEXT:    q.constant dense<2.560000e+02> : tensor<bf16>
// CHECK-NEXT:    q.constant dense<0x7C00> : tensor<f16>
// CHECK-NEXT:    return
func.func @rounds_after_each_operation() -> (tensor<bf16>, tensor<f16>) {
  %b = q.constant dense<256.0> : tensor<bf16>
  %one = q.constant dense<1.0> : tensor<bf16>
  %0 = q.elementwise add %b, %one : (tensor<bf16>, tensor<bf16>) -> tensor<bf16>
  %1 = q.elementwise add %0, %one : (tensor<bf16>, tensor<bf16>) -> tensor<bf16>
  %h = q.constant dense<300.0> : tensor<f16>
  %2 = q.elementwise mul %h, %h : (tensor<f16>, tensor<f16>) -> tensor<f16>
  %3 = q.elementwise div %2, %h : (tensor<f16>, tensor<f16>) -> tensor<f16>
  return %1, %3 : tensor<bf16>, tensor<f16>
}

// CHECK-LABEL: func @keeps_storage_types(
// CHECK-NEXT:    q.constant dense<[7, -8]> : tensor<2xi4>
// CHECK-NEXT:    q.constant dense<[5.000000e-01, -6.000000e+00]> : tensor<2xf4E2M1FN>
// CHECK-NEXT:    q.constant dense<[4.000000e+00, 2.500000e-01]> : tensor<2xf8E8M0FNU>
// CHECK-NEXT:    return
func.func @keeps_storage_types() -> (tensor<2xi4>, tensor<2xf4E2M1FN>, tensor<2xf8E8M0FNU>) {
  %i = q.constant dense<[-8, 7]> : tensor<2xi4>
  %f = q.constant dense<[-6.0, 0.5]> : tensor<2xf4E2M1FN>
  %e = q.constant dense<[0.25, 4.0]> : tensor<2xf8E8M0FNU>
  %0 = q.slice %i [1] [2] [-1] : tensor<2xi4> -> tensor<2xi4>
  %1 = q.slice %f [1] [2] [-1] : tensor<2xf4E2M1FN> -> tensor<2xf4E2M1FN>
  %2 = q.slice %e [1] [2] [-1] : tensor<2xf8E8M0FNU> -> tensor<2xf8E8M0FNU>
  return %0, %1, %2 : tensor<2xi4>, tensor<2xf4E2M1FN>, tensor<2xf8E8M0FNU>
}

// CHECK-LABEL: func @weights_become_four_bits(
// CHECK:         %[[W:.+]] = q.constant dense<[2, -8, 7]> : tensor<3xi4>
// CHECK-NEXT:    q.dequantize %[[W]]
func.func @weights_become_four_bits() -> tensor<3xf32> {
  %w = q.constant dense<[1.25, -9.0, 1000.0]> : tensor<3xf32>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<0> : tensor<i4>
  %0 = q.quantize %w, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<i4>) -> tensor<3xi4>
  %1 = q.dequantize %0, %s, %z : (tensor<3xi4>, tensor<f32>, tensor<i4>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func @weights_become_fp8(
// CHECK:         %[[W:.+]] = q.constant dense<[2.500000e+00, -1.800000e+01, 4.480000e+02]> : tensor<3xf8E4M3FN>
// CHECK-NEXT:    q.dequantize %[[W]]
func.func @weights_become_fp8() -> tensor<3xf32> {
  %w = q.constant dense<[1.25, -9.0, 1000.0]> : tensor<3xf32>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<0.0> : tensor<f8E4M3FN>
  %0 = q.quantize %w, %s, %z {saturate} : (tensor<3xf32>, tensor<f32>, tensor<f8E4M3FN>) -> tensor<3xf8E4M3FN>
  %1 = q.dequantize %0, %s, %z : (tensor<3xf8E4M3FN>, tensor<f32>, tensor<f8E4M3FN>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func @dequantized_weights_stored_again(
// CHECK-NEXT:    q.constant dense<[3.000000e+00, -8.000000e+00]> : tensor<2xf8E5M2>
// CHECK-NEXT:    return
func.func @dequantized_weights_stored_again() -> tensor<2xf8E5M2> {
  %w = q.constant dense<[3, -8]> : tensor<2xi4>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<0> : tensor<i4>
  %fz = q.constant dense<0.0> : tensor<f8E5M2>
  %0 = q.dequantize %w, %s, %z : (tensor<2xi4>, tensor<f32>, tensor<i4>) -> tensor<2xf32>
  %1 = q.quantize %0, %s, %fz : (tensor<2xf32>, tensor<f32>, tensor<f8E5M2>) -> tensor<2xf8E5M2>
  return %1 : tensor<2xf8E5M2>
}

// CHECK-LABEL: func @pair_of_casts(
// NARROW-NEXT:   %[[W:.+]] = q.constant {{.+}} : tensor<65xbf16>
// NARROW-NEXT:   q.cast %[[W]]
// WIDE-NEXT:     q.constant {{.+}} : tensor<65xf32>
// CHECK-NEXT:    return
func.func @pair_of_casts() -> tensor<65xf32> {
  %w = q.constant dense<0.1> : tensor<65xf32>
  %0 = q.cast %w : tensor<65xf32> -> tensor<65xbf16>
  %1 = q.cast %0 : tensor<65xbf16> -> tensor<65xf32>
  return %1 : tensor<65xf32>
}

// CHECK-LABEL: func @casts_that_are_not_of_weights(
// CHECK-NEXT:    q.constant {{.+}} : tensor<64xf32>
// CHECK-NEXT:    q.constant {{.+}} : tensor<65xf32>
// CHECK-NEXT:    return
func.func @casts_that_are_not_of_weights() -> (tensor<64xf32>, tensor<65xf32>) {
  %few = q.constant dense<0.5> : tensor<64xbf16>
  %scales = q.constant dense<0.5> : tensor<65xf8E8M0FNU>
  %0 = q.cast %few : tensor<64xbf16> -> tensor<64xf32>
  %1 = q.cast %scales : tensor<65xf8E8M0FNU> -> tensor<65xf32>
  return %0, %1 : tensor<64xf32>, tensor<65xf32>
}

// CHECK-LABEL: func @large_broadcast_beside_weights(
// CHECK:         %[[REPEATED:.+]] = q.broadcast
// CHECK-NEXT:    %[[PRODUCT:.+]] = q.constant
// CHECK-NEXT:    %[[NEGATED:.+]] = q.elementwise neg %[[REPEATED]]
// CHECK-NEXT:    return %[[PRODUCT]], %[[NEGATED]]
func.func @large_broadcast_beside_weights() -> (tensor<70000xf16>, tensor<70000xf16>) {
  %w = q.constant dense<1.0> : tensor<70000xf16>
  %s = q.constant dense<0.5> : tensor<f16>
  %0 = q.broadcast %s [] to [70000] : tensor<f16> -> tensor<70000xf16>
  %1 = q.elementwise mul %w, %0 : (tensor<70000xf16>, tensor<70000xf16>) -> tensor<70000xf16>
  %2 = q.elementwise neg %0 : (tensor<70000xf16>) -> tensor<70000xf16>
  return %1, %2 : tensor<70000xf16>, tensor<70000xf16>
}

// CHECK-LABEL: func @iota(
// CHECK-NEXT:    q.constant dense<[0, 1, 2]>
// CHECK-NEXT:    q.iota [70000]
// CHECK-NEXT:    q.iota [%arg0]
func.func @iota(%n: index) -> (tensor<3xi64>, tensor<70000xi64>, tensor<?xi64>) {
  %0 = q.iota [3] : tensor<3xi64>
  %1 = q.iota [70000] : tensor<70000xi64>
  %2 = q.iota [%n] : tensor<?xi64>
  return %0, %1, %2 : tensor<3xi64>, tensor<70000xi64>, tensor<?xi64>
}
