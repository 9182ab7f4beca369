// RUN: q-opt %s --q-fold-zero-points | FileCheck %s --implicit-check-not=minus

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-fold-zero-points -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-fold-zero-points -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=0x4x5x6 --input-shape=1x4x3x3 --input-shape=3x0x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=0x4x5x6 --input-shape=1x4x3x3 --input-shape=3x0x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @input_zero_point(
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0, %arg1
// CHECK:         q.reduce sum {{.+}} [0] : tensor<4x3xi32> -> tensor<3xi32>
// CHECK:         q.elementwise neg
// CHECK:         %[[OFFSET:.+]] = q.elementwise mul
// CHECK:         %[[ALL:.+]] = q.broadcast %[[OFFSET]] [1]
// CHECK-NEXT:    q.elementwise add %[[SUMS]], %[[ALL]]
func.func @input_zero_point(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %a: tensor<ui8>)
    -> tensor<?x3xi32> {
  %0 = q.matmul %x minus %a : tensor<ui8>, %w : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  return %0 : tensor<?x3xi32>
}

// CHECK-LABEL: func @weight_zero_point(
// CHECK:         q.reduce sum {{.+}} [1] : tensor<?x4xi32> -> tensor<?xi32>
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0, %arg1
// CHECK:         %[[EXCESS:.+]] = q.elementwise mul
// CHECK-NEXT:    q.elementwise sub %[[SUMS]], %[[EXCESS]]
// CHECK-NEXT:    return
func.func @weight_zero_point(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>) -> tensor<?x3xi32> {
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %0 = q.matmul %x, %w minus %zi3 : tensor<3xi8>
      : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  return %0 : tensor<?x3xi32>
}

// The weights' zero point comes off their sums, not off each weight.
// CHECK-LABEL: func @both_zero_points(
// CHECK:         %[[WIDE:.+]] = q.cast %arg1
// CHECK-NEXT:    %[[SUMS:.+]] = q.reduce sum %[[WIDE]] [0]
// CHECK:         q.elementwise sub %[[SUMS]], {{.+}}tensor<3xi32>
func.func @both_zero_points(%x: tensor<?x?xui8>, %w: tensor<?x3xi8>, %a: tensor<ui8>, %b: tensor<i8>)
    -> tensor<?x3xi32> {
  %0 = q.matmul %x minus %a : tensor<ui8>, %w minus %b : tensor<i8>
      : (tensor<?x?xui8>, tensor<?x3xi8>) -> tensor<?x3xi32>
  return %0 : tensor<?x3xi32>
}

// CHECK-LABEL: func @padding_is_the_zero_point(
// CHECK-NEXT:    %[[PADDED:.+]] = q.pad %arg0, %arg2 low [0, 0, 1] high [0, 0, 2]
// CHECK-NEXT:    q.conv %[[PADDED]], %arg1 {{.+}}pads = array<i64: 0, 0>
func.func @padding_is_the_zero_point(%x: tensor<?x2x?xui8>, %w: tensor<3x2x3xi8>, %a: tensor<ui8>)
    -> tensor<?x3x?xi32> {
  %0 = q.conv %x minus %a : tensor<ui8>, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 2>}
      : (tensor<?x2x?xui8>, tensor<3x2x3xi8>) -> tensor<?x3x?xi32>
  return %0 : tensor<?x3x?xi32>
}

// CHECK-LABEL: func @one_filter_of_ones_per_group(
// CHECK-NOT:     q.pad
// CHECK:         %[[ONES:.+]] = q.constant dense<1> : tensor<2x2x3xi8>
// CHECK-NEXT:    q.conv %arg0, %[[ONES]] {{.+}} -> tensor<1x2x5xi32>
// CHECK:         q.conv %arg0, %arg1 {{.+}}pads = array<i64: 1, 1>
func.func @one_filter_of_ones_per_group(%x: tensor<1x4x5xui8>, %w: tensor<6x2x3xi8>)
    -> tensor<1x6x5xi32> {
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.conv %x, %w minus %zi : tensor<i8> {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>, groups = 2}
      : (tensor<1x4x5xui8>, tensor<6x2x3xi8>) -> tensor<1x6x5xi32>
  return %0 : tensor<1x6x5xi32>
}

// CHECK-LABEL: func @no_zero_points(
// CHECK:         q.conv {{.+}} -> tensor<?x1x3xi32>
// CHECK-NEXT:    return
func.func @no_zero_points(%x: tensor<?x1x3xui8>, %w: tensor<1x1x3xi8>) -> tensor<?x1x3xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : (tensor<?x1x3xui8>, tensor<1x1x3xi8>) -> tensor<?x1x3xi32>
  return %0 : tensor<?x1x3xi32>
}
