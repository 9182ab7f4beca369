// RUN: q-opt %s --q-fold-pads | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-fold-pads -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=2x2x7 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x2x7 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @main(
// CHECK-NEXT:    q.conv %arg0 minus %arg2 {{.+}} pads = array<i64: 5, 2>
// CHECK-NEXT:    q.pool max %arg0 {{.+}} pads = array<i64: 1, 1>
// CHECK-NEXT:    return
func.func @main(%x: tensor<?x2x?xui8>, %w: tensor<3x2x3xi8>, %z: tensor<ui8>)
    -> (tensor<?x3x?xi32>, tensor<?x2x?xui8>) {
  %lowest = q.constant dense<0> : tensor<ui8>
  %0 = q.pad %x, %z low [0, 0, 4] high [0, 0, 2] : tensor<?x2x?xui8> -> tensor<?x2x?xui8>
  %1 = q.conv %0 minus %z : tensor<ui8>, %w {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 1, 0>}
      : (tensor<?x2x?xui8>, tensor<3x2x3xi8>) -> tensor<?x3x?xi32>
  %2 = q.pad %x, %lowest low [0, 0, 1] high [0, 0, 1] : tensor<?x2x?xui8> -> tensor<?x2x?xui8>
  %3 = q.pool max %2 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x?xui8> -> tensor<?x2x?xui8>
  return %1, %3 : tensor<?x3x?xi32>, tensor<?x2x?xui8>
}

// CHECK-LABEL: func @conv_with_zeros(
// CHECK-NEXT:    q.conv %arg0{{.+}} pads = array<i64: 1, 2>
func.func @conv_with_zeros(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>) -> tensor<?x3x9xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @conv_with_ones(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @conv_with_ones(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>) -> tensor<?x3x9xf32> {
  %v = q.constant dense<1.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @conv_with_negative_zeros(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @conv_with_negative_zeros(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>) -> tensor<?x3x9xf32> {
  %v = q.constant dense<-0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @equal_zero_point(
// CHECK:         q.conv %arg0{{.+}} pads = array<i64: 1, 2>
func.func @equal_zero_point(%x: tensor<?x2x8xi8>, %w: tensor<3x2x3xi8>) -> tensor<?x3x9xi32> {
  %v = q.constant dense<3> : tensor<i8>
  %z = q.constant dense<3> : tensor<i8>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xi8> -> tensor<?x2x11xi8>
  %1 = q.conv %0 minus %z : tensor<i8>, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xi8>, tensor<3x2x3xi8>) -> tensor<?x3x9xi32>
  return %1 : tensor<?x3x9xi32>
}

// CHECK-LABEL: func @zero_is_not_the_zero_point(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @zero_is_not_the_zero_point(%x: tensor<?x2x8xi8>, %w: tensor<3x2x3xi8>) -> tensor<?x3x9xi32> {
  %v = q.constant dense<0> : tensor<i8>
  %z = q.constant dense<3> : tensor<i8>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xi8> -> tensor<?x2x11xi8>
  %1 = q.conv %0 minus %z : tensor<i8>, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xi8>, tensor<3x2x3xi8>) -> tensor<?x3x9xi32>
  return %1 : tensor<?x3x9xi32>
}

// CHECK-LABEL: func @unknown_value(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @unknown_value(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>, %v: tensor<f32>) -> tensor<?x3x9xf32> {
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @reflection(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @reflection(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>) -> tensor<?x3x9xf32> {
  %0 = q.pad %x mode reflect low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @unknown_amount(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @unknown_amount(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>, %n: index) -> tensor<?x3x?xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, %n] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x?xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x?xf32>, tensor<3x2x3xf32>) -> tensor<?x3x?xf32>
  return %1 : tensor<?x3x?xf32>
}

// CHECK-LABEL: func @padded_batch(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @padded_batch(%x: tensor<?x2x8xf32>, %w: tensor<3x2x3xf32>) -> tensor<?x3x9xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [1, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x11xf32>, tensor<3x2x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @padded_channels(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.conv %[[PADDED]]{{.+}} pads = array<i64: 0, 0>
func.func @padded_channels(%x: tensor<?x2x8xf32>, %w: tensor<3x3x3xf32>) -> tensor<?x3x9xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 1, 2] : tensor<?x2x8xf32> -> tensor<?x3x11xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x3x11xf32>, tensor<3x3x3xf32>) -> tensor<?x3x9xf32>
  return %1 : tensor<?x3x9xf32>
}

// CHECK-LABEL: func @channels_last(
// CHECK-NEXT:    q.conv %arg0{{.+}} pads = array<i64: 1, 2>
func.func @channels_last(%x: tensor<?x8x2xf32>, %w: tensor<3x3x2xf32>) -> tensor<?x9x3xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 1, 0] high [0, 2, 0] : tensor<?x8x2xf32> -> tensor<?x11x2xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, channels_last}
      : (tensor<?x11x2xf32>, tensor<3x3x2xf32>) -> tensor<?x9x3xf32>
  return %1 : tensor<?x9x3xf32>
}

// CHECK-LABEL: func @max_with_minus_infinity(
// CHECK-NEXT:    q.pool max %arg0 {{.+}} pads = array<i64: 1, 2>
func.func @max_with_minus_infinity(%x: tensor<?x2x8xf32>) -> tensor<?x2x9xf32> {
  %v = q.constant dense<0xFF800000> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.pool max %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x11xf32> -> tensor<?x2x9xf32>
  return %1 : tensor<?x2x9xf32>
}

// CHECK-LABEL: func @max_with_zeros(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.pool max %[[PADDED]]
func.func @max_with_zeros(%x: tensor<?x2x8xf32>) -> tensor<?x2x9xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.pool max %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x11xf32> -> tensor<?x2x9xf32>
  return %1 : tensor<?x2x9xf32>
}

// CHECK-LABEL: func @min_with_highest(
// CHECK-NEXT:    q.pool min %arg0 {{.+}} pads = array<i64: 1, 2>
func.func @min_with_highest(%x: tensor<?x2x8xi8>) -> tensor<?x2x9xi8> {
  %v = q.constant dense<127> : tensor<i8>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xi8> -> tensor<?x2x11xi8>
  %1 = q.pool min %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x11xi8> -> tensor<?x2x9xi8>
  return %1 : tensor<?x2x9xi8>
}

// CHECK-LABEL: func @min_with_lowest(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.pool min %[[PADDED]]
func.func @min_with_lowest(%x: tensor<?x2x8xi8>) -> tensor<?x2x9xi8> {
  %v = q.constant dense<-128> : tensor<i8>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xi8> -> tensor<?x2x11xi8>
  %1 = q.pool min %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x11xi8> -> tensor<?x2x9xi8>
  return %1 : tensor<?x2x9xi8>
}

// CHECK-LABEL: func @sum_with_zeros(
// CHECK-NEXT:    q.pool sum %arg0 {{.+}} pads = array<i64: 1, 2>
func.func @sum_with_zeros(%x: tensor<?x2x8xf32>) -> tensor<?x2x9xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.pool sum %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x11xf32> -> tensor<?x2x9xf32>
  return %1 : tensor<?x2x9xf32>
}

// A mean does not count its own padding.
// CHECK-LABEL: func @mean_with_zeros(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.pool mean %[[PADDED]]
func.func @mean_with_zeros(%x: tensor<?x2x8xf32>) -> tensor<?x2x9xf32> {
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x11xf32>
  %1 = q.pool mean %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x11xf32> -> tensor<?x2x9xf32>
  return %1 : tensor<?x2x9xf32>
}

// CHECK-LABEL: func @window_of_only_padding(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.pool max %[[PADDED]]
func.func @window_of_only_padding(%x: tensor<?x2x8xf32>) -> tensor<?x2x11xf32> {
  %v = q.constant dense<0xFF800000> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 3] high [0, 0, 2] : tensor<?x2x8xf32> -> tensor<?x2x13xf32>
  %1 = q.pool max %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x13xf32> -> tensor<?x2x11xf32>
  return %1 : tensor<?x2x11xf32>
}

// CHECK-LABEL: func @input_may_be_empty(
// CHECK:         %[[PADDED:.+]] = q.pad
// CHECK-NEXT:    q.pool max %[[PADDED]]
func.func @input_may_be_empty(%x: tensor<?x2x?xf32>) -> tensor<?x2x?xf32> {
  %v = q.constant dense<0xFF800000> : tensor<f32>
  %0 = q.pad %x, %v low [0, 0, 1] high [0, 0, 2] : tensor<?x2x?xf32> -> tensor<?x2x?xf32>
  %1 = q.pool max %0 [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x?xf32> -> tensor<?x2x?xf32>
  return %1 : tensor<?x2x?xf32>
}
