// RUN: q-opt %s --q-flip-signs | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-flip-signs -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/layout.mlir --q-flip-signs -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/layout.mlir --input-shape=2x3x4x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x3x4x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @flip_starts_at_quantize(
// CHECK:         %[[X:.+]] = q.quantize %arg0, {{.+}} -> tensor<?x3xui8>
// CHECK:         q.matmul %[[X]] minus %{{.+}} : tensor<ui8>, %arg1 :
func.func @flip_starts_at_quantize(%x: tensor<?x3xf32>, %w: tensor<3x3xi8>) -> tensor<?x3xi32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.quantize %x, %s, %zi : (tensor<?x3xf32>, tensor<f32>, tensor<i8>) -> tensor<?x3xi8>
  %1 = q.matmul %0 minus %zi : tensor<i8>, %w : (tensor<?x3xi8>, tensor<3x3xi8>) -> tensor<?x3xi32>
  return %1 : tensor<?x3xi32>
}

// CHECK-LABEL: func @flip_crosses_selections(
// CHECK:         %[[A:.+]] = q.requantize {{.+}} -> tensor<?x1x4xui8>
// CHECK-NEXT:    %[[B:.+]] = q.pool max %[[A]]
// CHECK-NEXT:    %[[C:.+]] = q.transpose %[[B]]
// CHECK-NEXT:    %[[D:.+]] = q.elementwise min %[[C]], %[[C]]
// CHECK:         q.dequantize %[[D]]
func.func @flip_crosses_selections(%x: tensor<?x1x4xi32>) -> tensor<?x3x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.requantize %x, %s, %zi : (tensor<?x1x4xi32>, tensor<f32>, tensor<i8>) -> tensor<?x1x4xi8>
  %1 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x1x4xi8> -> tensor<?x1x3xi8>
  %2 = q.transpose %1 [0, 2, 1] : tensor<?x1x3xi8> -> tensor<?x3x1xi8>
  %3 = q.elementwise min %2, %2 : (tensor<?x3x1xi8>, tensor<?x3x1xi8>) -> tensor<?x3x1xi8>
  %4 = q.dequantize %3, %s, %zi : (tensor<?x3x1xi8>, tensor<f32>, tensor<i8>) -> tensor<?x3x1xf32>
  return %4 : tensor<?x3x1xf32>
}

// CHECK-LABEL: func @sum_needs_signed_bytes(
// CHECK:         %[[X:.+]] = q.quantize {{.+}} -> tensor<1x1x4xui8>
// CHECK:         %[[XOR:.+]] = q.elementwise xor %[[X]]
// CHECK-NEXT:    %[[SIGNED:.+]] = q.cast %[[XOR]] {{.+}} -> tensor<1x1x4xi8>
// CHECK-NEXT:    q.pool sum %[[SIGNED]]
func.func @sum_needs_signed_bytes(%x: tensor<1x1x4xf32>) -> tensor<1x1x3xi8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.quantize %x, %s, %zi : (tensor<1x1x4xf32>, tensor<f32>, tensor<i8>) -> tensor<1x1x4xi8>
  %1 = q.pool sum %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x4xi8> -> tensor<1x1x3xi8>
  return %1 : tensor<1x1x3xi8>
}

// CHECK-LABEL: func @contraction_gains_zero_points(
// CHECK:         q.elementwise xor %arg0
// CHECK:         q.elementwise xor %arg1
// CHECK:         q.conv %{{.+}} minus %{{.+}} : tensor<ui8>, %{{.+}} minus %{{.+}} : tensor<i8>
// CHECK-SAME:    (tensor<?x2x4xui8>, tensor<2x2x1xi8>)
func.func @contraction_gains_zero_points(%x: tensor<?x2x4xi8>, %w: tensor<2x2x1xui8>)
    -> tensor<?x2x4xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x4xi8>, tensor<2x2x1xui8>) -> tensor<?x2x4xi32>
  return %0 : tensor<?x2x4xi32>
}

// CHECK-LABEL: func @signs_are_right(
// CHECK:         q.quantize {{.+}} -> tensor<?x3xui8>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<?x3xi32>
// CHECK-NEXT:    return
func.func @signs_are_right(%x: tensor<?x3xf32>, %w: tensor<3x3xi8>) -> tensor<?x3xi32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.quantize %x, %s, %z : (tensor<?x3xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x3xui8>
  %1 = q.matmul %0, %w : (tensor<?x3xui8>, tensor<3x3xi8>) -> tensor<?x3xi32>
  return %1 : tensor<?x3xi32>
}

// CHECK-LABEL: func @constant_weights_stay_signed(
// CHECK:         q.quantize {{.+}} -> tensor<3xi8>
// CHECK-NEXT:    return
func.func @constant_weights_stay_signed() -> tensor<3xi8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.quantize %s3, %s, %zi : (tensor<3xf32>, tensor<f32>, tensor<i8>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: func @signed_argument_is_only_dequantized(
// CHECK:         q.transpose {{.+}} -> tensor<3x2xi8>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3x2xf32>
// CHECK-NEXT:    return
func.func @signed_argument_is_only_dequantized(%x: tensor<2x3xi8>) -> tensor<3x2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.transpose %x [1, 0] : tensor<2x3xi8> -> tensor<3x2xi8>
  %1 = q.dequantize %0, %s, %zi : (tensor<3x2xi8>, tensor<f32>, tensor<i8>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}
