// RUN: q-opt %s --q-optimize | FileCheck %s --implicit-check-not=q.pad
// RUN: q-opt %s --q-optimize --q-to-linalg | FileCheck %s --check-prefix=LINALG
// RUN: q-run %s --verify --input-shape=2x2x9

// Recovering, sinking, fusing and folding the pad each uncover the next.
// CHECK-LABEL: func @main(
// CHECK:         q.conv %arg0 minus {{.+}} pads = array<i64: 1, 1>{{.+}} -> tensor<?x3x9xi32>
func.func @main(%x: tensor<?x2x9xui8>) -> tensor<?x3x9xf32> {
  %n = q.dim %x, 0 : tensor<?x2x9xui8>
  %one = q.constant dense<1.0> : tensor<f32>
  %zero = q.constant dense<0.0> : tensor<f32>
  %z = q.constant dense<0> : tensor<ui8>
  %w = q.constant dense<-2.0> : tensor<3x2x3xf32>
  %0 = q.dequantize %x, %one, %z : (tensor<?x2x9xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2x9xf32>
  %1 = q.broadcast %one [] to [%n, 2, 9] : tensor<f32> -> tensor<?x2x9xf32>
  %2 = q.elementwise sub %0, %1 : (tensor<?x2x9xf32>, tensor<?x2x9xf32>) -> tensor<?x2x9xf32>
  %3 = q.pad %2, %zero low [0, 0, 1] high [0, 0, 1] : tensor<?x2x9xf32> -> tensor<?x2x11xf32>
  %4 = q.conv %3, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %4 : tensor<?x3x9xf32>
}

// Narrow weights stay so in the model, and are widened once for the kernels.
// CHECK-LABEL:  func @narrow_weights(
// CHECK:          q.constant {{.+}} : tensor<16x16xbf16>
// LINALG-LABEL: func @narrow_weights(
// LINALG:         arith.constant {{.+}} : tensor<16x16xf32>
func.func @narrow_weights(%x: tensor<?x16xbf16>) -> tensor<?x16xf32> {
  %w = q.constant dense<0.5> : tensor<16x16xbf16>
  %0 = q.matmul %x, %w : (tensor<?x16xbf16>, tensor<16x16xbf16>) -> tensor<?x16xf32>
  return %0 : tensor<?x16xf32>
}
