// RUN: q-opt %s --q-fold-constants=widen-weights | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: q-opt %s --q-fold-constants | FileCheck %s --check-prefixes=CHECK,STORED

// A dequantized i32 is no larger as a float, unlike a byte.
// WIDE:      q.constant dense<[5.000000e-01, -3.000000e+00]> : tensor<2xf32>
// WIDE-NOT:  q.dequantize {{.+}}xi32>
// STORED:    q.dequantize {{.+}} : (tensor<2xi32>,
// CHECK:     q.dequantize {{.+}} : (tensor<2xi8>,
func.func @main() -> (tensor<2xf32>, tensor<2xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %bias = q.constant dense<[1, -6]> : tensor<2xi32>
  %bz = q.constant dense<0> : tensor<i32>
  %0 = q.dequantize %bias, %s, %bz : (tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %weights = q.constant dense<[3, 4]> : tensor<2xi8>
  %wz = q.constant dense<0> : tensor<i8>
  %1 = q.dequantize %weights, %s, %wz : (tensor<2xi8>, tensor<f32>, tensor<i8>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
