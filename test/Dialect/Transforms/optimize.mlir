// RUN: q-opt %s --q-optimize | FileCheck %s --implicit-check-not=q.transpose
// RUN: q-opt %s --q-optimize -o %t.once
// RUN: q-opt %t.once --q-optimize | diff %t.once -

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-optimize -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=2x2x5x4 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x2x5x4 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// With scales that are powers of two, fusing rounds nothing elsewhere.

// CHECK-LABEL: func @main(
// CHECK-NOT:     q.dequantize
// CHECK:         %[[SUMS:.+]] = q.conv %arg0 minus %{{[^ ]+}} : tensor<ui8>, %{{[^ ]+}} {dilations
// CHECK-SAME:    (tensor<?x2x?x4xui8>, tensor<3x2x1x1xi8>) -> tensor<?x3x?x6xi32>
// CHECK-NOT:     q.dequantize
// CHECK:         %[[TOTAL:.+]] = q.elementwise add %[[SUMS]]
// CHECK:         %[[BYTES:.+]] = q.requantize %[[TOTAL]]
// CHECK:         %[[RELU:.+]] = q.elementwise max %[[BYTES]]
// CHECK-NEXT:    return %[[RELU]]
func.func @main(%x: tensor<?x2x?x4xui8>) -> tensor<?x3x?x6xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %zero = q.constant dense<0.0> : tensor<f32>
  %floats = q.constant dense<[[[[1.0]], [[-0.5]]], [[[0.25]], [[0.75]]], [[[-2.0]], [[4.0]]]]> : tensor<3x2x1x1xf32>
  %zeros = q.constant dense<0> : tensor<3xi8>
  %bias = q.constant dense<[10, -200, 30]> : tensor<3xi32>
  %bias_scales = q.constant dense<[0.25, 0.125, 1.0]> : tensor<3xf32>
  %bias_zeros = q.constant dense<0> : tensor<3xi32>
  %coarse = q.constant dense<2.0> : tensor<f32>
  %0 = q.dequantize %x, %s, %z
      : (tensor<?x2x?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2x?x4xf32>
  %1 = q.quantize %floats, %s3, %zeros {axis = 0}
      : (tensor<3x2x1x1xf32>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x2x1x1xi8>
  %2 = q.dequantize %1, %s3, %zeros {axis = 0}
      : (tensor<3x2x1x1xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x2x1x1xf32>
  %3 = q.conv %0, %2 {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x2x?x4xf32>, tensor<3x2x1x1xf32>) -> tensor<?x3x?x6xf32>
  %n = q.dim %3, 0 : tensor<?x3x?x6xf32>
  %h = q.dim %3, 2 : tensor<?x3x?x6xf32>
  %4 = q.dequantize %bias, %bias_scales, %bias_zeros {axis = 0}
      : (tensor<3xi32>, tensor<3xf32>, tensor<3xi32>) -> tensor<3xf32>
  %5 = q.broadcast %4 [1] to [%n, 3, %h, 6] : tensor<3xf32> -> tensor<?x3x?x6xf32>
  %6 = q.elementwise add %3, %5 : (tensor<?x3x?x6xf32>, tensor<?x3x?x6xf32>) -> tensor<?x3x?x6xf32>
  %7 = q.broadcast %zero [] to [%n, 3, %h, 6] : tensor<f32> -> tensor<?x3x?x6xf32>
  %8 = q.elementwise max %6, %7 : (tensor<?x3x?x6xf32>, tensor<?x3x?x6xf32>) -> tensor<?x3x?x6xf32>
  %9 = q.quantize %8, %coarse, %z
      : (tensor<?x3x?x6xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x3x?x6xui8>
  return %9 : tensor<?x3x?x6xui8>
}
