// RUN: q-opt %s --q-fold-zero-points=keep-centers | FileCheck %s
// RUN: q-opt %s --q-fold-zero-points | not grep minus

// CHECK-LABEL: func @unknown_zero_point(
// CHECK-NEXT:    q.matmul %arg0 minus %arg2
func.func @unknown_zero_point(%x: tensor<?x16xui8>, %w: tensor<16x4xi8>, %z: tensor<ui8>) -> tensor<?x4xi32> {
  %0 = q.matmul %x minus %z : tensor<ui8>, %w : (tensor<?x16xui8>, tensor<16x4xi8>) -> tensor<?x4xi32>
  return %0 : tensor<?x4xi32>
}

// CHECK-LABEL: func @weights_lose_theirs(
// CHECK:         %[[CENTERED:.+]] = q.elementwise sub
// CHECK:         q.reduce sum %[[CENTERED]]
// CHECK:         q.matmul %arg0 minus %arg2 : tensor<ui8>, %arg1 : (
func.func @weights_lose_theirs(%x: tensor<2x16xui8>, %w: tensor<16x4xi8>, %z: tensor<ui8>, %b: tensor<i8>) -> tensor<2x4xi32> {
  %0 = q.matmul %x minus %z : tensor<ui8>, %w minus %b : tensor<i8> : (tensor<2x16xui8>, tensor<16x4xi8>) -> tensor<2x4xi32>
  return %0 : tensor<2x4xi32>
}

// CHECK-LABEL: func @low_zero_point(
// CHECK-NOT:     minus
func.func @low_zero_point(%x: tensor<2x16xui8>, %w: tensor<16x4xi8>) -> tensor<2x4xi32> {
  %z = q.constant dense<20> : tensor<ui8>
  %0 = q.matmul %x minus %z : tensor<ui8>, %w : (tensor<2x16xui8>, tensor<16x4xi8>) -> tensor<2x4xi32>
  return %0 : tensor<2x4xi32>
}

// CHECK-LABEL: func @few_channels(
// CHECK-NOT:     minus
func.func @few_channels(%x: tensor<2x3xui8>, %w: tensor<3x4xi8>, %z: tensor<ui8>) -> tensor<2x4xi32> {
  %0 = q.matmul %x minus %z : tensor<ui8>, %w : (tensor<2x3xui8>, tensor<3x4xi8>) -> tensor<2x4xi32>
  return %0 : tensor<2x4xi32>
}
