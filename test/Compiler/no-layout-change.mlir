// RUN: q-opt %s --q-optimize --q-to-linalg | FileCheck %s --check-prefix=LAST
// RUN: q-opt %s --q-optimize --q-to-linalg=channels-last=false > %t
// RUN: FileCheck %s --input-file=%t --implicit-check-not=transpose
// RUN: q-run %s --verify --channels-last=false

// Activations have 5, then 7 channels, and no other axis has those sizes. Weights have 7 filters.
// RUN: not grep -E 'tensor<\?x([0-9?]+x)+[57]x' %t
// RUN: not grep -E 'tensor<7x([0-9]+x)+5x' %t

// LAST:  tensor<?x8x9x7x
// CHECK: func @main(%arg0: tensor<?x5x8x9xi8>
// CHECK: call @conv{{.+}} -> tensor<?x7x8x9xi8>
// CHECK: call @pool{{.+}} -> tensor<?x7x4x4x
// CHECK: call @conv{{.+}} -> tensor<?x7x2x2xf32>
func.func @main(%x: tensor<?x5x8x9xui8>, %depthwise: tensor<7x1x3x3xf32>) -> tensor<?x7x2x2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %t = q.constant dense<64.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %wz = q.constant dense<0> : tensor<i8>
  %w = q.constant dense<2> : tensor<7x5x3x3xi8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x5x8x9xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x5x8x9xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<7x5x3x3xi8>, tensor<f32>, tensor<i8>) -> tensor<7x5x3x3xf32>
  %2 = q.conv %0, %1 {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x5x8x9xf32>, tensor<7x5x3x3xf32>) -> tensor<?x7x8x9xf32>
  %3 = q.quantize %2, %t, %z : (tensor<?x7x8x9xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x7x8x9xui8>
  %4 = q.dequantize %3, %t, %z : (tensor<?x7x8x9xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x7x8x9xf32>
  %5 = q.pool max %4 [2, 2] {strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x7x8x9xf32> -> tensor<?x7x4x4xf32>
  %6 = q.conv %5, %depthwise {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>, groups = 7}
      : (tensor<?x7x4x4xf32>, tensor<7x1x3x3xf32>) -> tensor<?x7x2x2xf32>
  return %6 : tensor<?x7x2x2xf32>
}
