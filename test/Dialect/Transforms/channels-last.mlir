// RUN: q-opt %s --q-channels-last | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-channels-last -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/layout.mlir --q-channels-last -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/layout.mlir --input-shape=2x3x4x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x3x4x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @layout_spreads(
// CHECK-DAG:     %[[X:.+]] = q.transpose %arg0 [0, 2, 3, 1]
// CHECK-DAG:     %[[W:.+]] = q.transpose %arg1 [0, 2, 3, 1]
// CHECK:         q.conv %[[X]], %[[W]] {channels_last
// CHECK-NEXT:    q.quantize {{.+}} {axis = 3 : i64}
// CHECK-NEXT:    q.pool max {{.+}} [1, 2] {channels_last
// CHECK-NEXT:    q.pad {{.+}} low [0, 2, 3, 1] high [0, 0, 1, 0]
// CHECK-NEXT:    q.concat {{.+}} {axis = 3 : i64}
// CHECK-NEXT:    q.slice {{.+}} [0, 2, 3, %arg3] [1, %arg3, 4, 2] [1, 1, 2, 1]
// CHECK-NEXT:    q.gather {{.+}} {axis = 2 : i64}
// CHECK-NEXT:    q.cast
// CHECK-NEXT:    q.transpose {{.+}} [0, 3, 1, 2]
// CHECK-NEXT:    return
func.func @layout_spreads(%x: tensor<?x3x?x8xf32>, %w: tensor<3x3x1x1xf32>, %i: tensor<2xi64>,
    %n: index) -> tensor<1x2x?x2xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<?x3x?x8xf32>, tensor<3x3x1x1xf32>) -> tensor<?x3x?x8xf32>
  %1 = q.quantize %0, %s3, %z3 {axis = 1}
      : (tensor<?x3x?x8xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3x?x8xui8>
  %2 = q.pool max %1 [1, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x3x?x8xui8> -> tensor<?x3x?x7xui8>
  %3 = q.pad %2, %z low [0, 1, 2, 3] high [0, 0, 0, 1] : tensor<?x3x?x7xui8> -> tensor<?x4x?x11xui8>
  %4 = q.concat %3, %3 {axis = 1}
      : (tensor<?x4x?x11xui8>, tensor<?x4x?x11xui8>) -> tensor<?x8x?x11xui8>
  %5 = q.slice %4 [0, %n, 2, 3] [1, 2, %n, 4] [1, 1, 1, 2]
      : tensor<?x8x?x11xui8> -> tensor<1x2x?x4xui8>
  %6 = q.gather %5, %i {axis = 3} : (tensor<1x2x?x4xui8>, tensor<2xi64>) -> tensor<1x2x?x2xui8>
  %7 = q.cast %6 : tensor<1x2x?x2xui8> -> tensor<1x2x?x2xf32>
  return %7 : tensor<1x2x?x2xf32>
}

// CHECK-LABEL: func @other_operand_follows(
// CHECK:         %[[POOL:.+]] = q.pool
// CHECK-NEXT:    %[[Y:.+]] = q.transpose %arg1 [0, 2, 1]
// CHECK-NEXT:    q.elementwise add %[[Y]], %[[POOL]]
func.func @other_operand_follows(%x: tensor<1x3x4xf32>, %y: tensor<1x3x4xf32>)
    -> tensor<1x3x4xf32> {
  %0 = q.pool max %x [1] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x3x4xf32> -> tensor<1x3x4xf32>
  %1 = q.elementwise add %y, %0 : (tensor<1x3x4xf32>, tensor<1x3x4xf32>) -> tensor<1x3x4xf32>
  return %1 : tensor<1x3x4xf32>
}

// CHECK-LABEL: func @reduction_ends_the_layout(
// CHECK:         q.pool
// CHECK-NEXT:    q.reduce mean {{.+}} [1, 2] : tensor<?x4x5x3xf32> -> tensor<?x3xf32>
// CHECK-NEXT:    return
func.func @reduction_ends_the_layout(%x: tensor<?x3x4x5xf32>) -> tensor<?x3xf32> {
  %0 = q.pool max %x [1, 1] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x3x4x5xf32> -> tensor<?x3x4x5xf32>
  %1 = q.reduce mean %0 [2, 3] : tensor<?x3x4x5xf32> -> tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: func @reduction_restores_kept_axes(
// CHECK:         q.reduce max {{.+}} [1] : tensor<2x4x5x3xf32> -> tensor<2x5x3xf32>
// CHECK-NEXT:    q.transpose {{.+}} [0, 2, 1]
func.func @reduction_restores_kept_axes(%x: tensor<2x3x4x5xf32>) -> tensor<2x3x5xf32> {
  %0 = q.pool max %x [1, 1] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<2x3x4x5xf32> -> tensor<2x3x4x5xf32>
  %1 = q.reduce max %0 [2] : tensor<2x3x4x5xf32> -> tensor<2x3x5xf32>
  return %1 : tensor<2x3x5xf32>
}

// CHECK-LABEL: func @users_that_need_their_layout(
// CHECK:         q.pool
// CHECK-NEXT:    %[[FIRST:.+]] = q.transpose
// CHECK-NEXT:    q.reshape %[[FIRST]]
// CHECK-NEXT:    q.gather %[[FIRST]]
func.func @users_that_need_their_layout(%x: tensor<1x3x4xf32>, %i: tensor<2x2xi64>)
    -> (tensor<12xf32>, tensor<1x2x2x4xf32>) {
  %0 = q.pool max %x [1] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x3x4xf32> -> tensor<1x3x4xf32>
  %1 = q.reshape %0 [12] : tensor<1x3x4xf32> -> tensor<12xf32>
  %2 = q.gather %0, %i {axis = 1} : (tensor<1x3x4xf32>, tensor<2x2xi64>) -> tensor<1x2x2x4xf32>
  return %1, %2 : tensor<12xf32>, tensor<1x2x2x4xf32>
}

// CHECK-LABEL: func @already_last(
// CHECK:         q.conv {{.+}} -> tensor<1x4x3xf32>
// CHECK-NEXT:    q.pool max {{.+}} -> tensor<1x4x3xf32>
// CHECK-NEXT:    return
func.func @already_last(%x: tensor<1x4x3xf32>, %w: tensor<3x1x3xf32>) -> tensor<1x4x3xf32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, channels_last}
      : (tensor<1x4x3xf32>, tensor<3x1x3xf32>) -> tensor<1x4x3xf32>
  %1 = q.pool max %0 [1] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, channels_last}
      : tensor<1x4x3xf32> -> tensor<1x4x3xf32>
  return %1 : tensor<1x4x3xf32>
}

// CHECK-LABEL: func @no_window(
// CHECK:         q.elementwise exp {{.+}} -> tensor<1x3x4xf32>
// CHECK-NEXT:    q.reduce {{.+}} -> tensor<1x4xf32>
// CHECK-NEXT:    return
func.func @no_window(%x: tensor<1x3x4xf32>) -> tensor<1x4xf32> {
  %0 = q.elementwise exp %x : (tensor<1x3x4xf32>) -> tensor<1x3x4xf32>
  %1 = q.reduce sum %0 [1] : tensor<1x3x4xf32> -> tensor<1x4xf32>
  return %1 : tensor<1x4xf32>
}

// CHECK-LABEL: func @pad_by_unknown_amounts(
// CHECK:         q.pool
// CHECK-NEXT:    q.pad {{.+}} low [0, %arg2, 1, %arg1] high [0, 2, %arg3, %arg2]
// CHECK-NEXT:    q.transpose
func.func @pad_by_unknown_amounts(%x: tensor<?x3x4x8xf32>, %c: index, %h: index, %w: index)
    -> tensor<?x?x?x?xf32> {
  %0 = q.pool max %x [1, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x3x4x8xf32> -> tensor<?x3x4x7xf32>
  %1 = q.pad %0 mode edge low [0, %c, %h, 1] high [0, %h, 2, %w] : tensor<?x3x4x7xf32> -> tensor<?x?x?x?xf32>
  return %1 : tensor<?x?x?x?xf32>
}

// CHECK-LABEL: func @batched_gather_stops_the_layout(
// CHECK:         q.pool
// CHECK-NEXT:    q.transpose
// CHECK-NEXT:    q.gather {{.+}} {axis = 2 : i64, batched}
func.func @batched_gather_stops_the_layout(%x: tensor<?x3x8xf32>, %i: tensor<?x3x2xi64>) -> tensor<?x3x2xf32> {
  %0 = q.pool max %x [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x3x8xf32> -> tensor<?x3x7xf32>
  %1 = q.gather %0, %i {axis = 2, batched} : (tensor<?x3x7xf32>, tensor<?x3x2xi64>) -> tensor<?x3x2xf32>
  return %1 : tensor<?x3x2xf32>
}

// CHECK-LABEL: func @pixels_are_regrouped(
// CHECK:         q.pool
// CHECK-NEXT:    q.reshape {{.+}} -> tensor<2x28x3xf32>
// CHECK-NEXT:    q.transpose
func.func @pixels_are_regrouped(%x: tensor<2x3x4x8xf32>) -> tensor<2x3x28xf32> {
  %0 = q.pool max %x [1, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<2x3x4x8xf32> -> tensor<2x3x4x7xf32>
  %1 = q.reshape %0 [2, 3, 28] : tensor<2x3x4x7xf32> -> tensor<2x3x28xf32>
  return %1 : tensor<2x3x28xf32>
}

// CHECK-LABEL: func @images_are_regrouped(
// CHECK:         q.pool
// CHECK-NEXT:    q.transpose
// CHECK-NEXT:    q.reshape
func.func @images_are_regrouped(%x: tensor<2x3x4x8xf32>) -> tensor<4x3x14xf32> {
  %0 = q.pool max %x [1, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<2x3x4x8xf32> -> tensor<2x3x4x7xf32>
  %1 = q.reshape %0 [4, 3, 14] : tensor<2x3x4x7xf32> -> tensor<4x3x14xf32>
  return %1 : tensor<4x3x14xf32>
}

// CHECK-LABEL: func @models_own_transpose_stays(
// CHECK-NEXT:    q.transpose
// CHECK-NEXT:    q.elementwise neg
// CHECK-NEXT:    return
func.func @models_own_transpose_stays(%x: tensor<?x5x3xf32>) -> tensor<?x3x5xf32> {
  %0 = q.transpose %x [0, 2, 1] : tensor<?x5x3xf32> -> tensor<?x3x5xf32>
  %1 = q.elementwise neg %0 : (tensor<?x3x5xf32>) -> tensor<?x3x5xf32>
  return %1 : tensor<?x3x5xf32>
}
