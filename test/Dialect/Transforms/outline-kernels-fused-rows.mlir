// RUN: q-opt %s --split-input-file --q-outline-kernels=fused-rows=4 | FileCheck %s
// RUN: q-opt %s --split-input-file --q-outline-kernels | FileCheck %s --check-prefix=OFF

// An unknown size counts as 1.
// CHECK-LABEL: func @few_rows(
// CHECK:       func private @matmul_0(
// CHECK:         q.dequantize
// CHECK:         q.matmul
// OFF-LABEL:   func @few_rows(
// OFF-NEXT:      call @dequantize
func.func @few_rows(%x: tensor<?x4x8xf32>, %codes: tensor<8x2xi4>, %s: tensor<f32>, %z: tensor<i4>) -> tensor<?x4x2xf32> {
  %w = q.dequantize %codes, %s, %z : (tensor<8x2xi4>, tensor<f32>, tensor<i4>) -> tensor<8x2xf32>
  %0 = q.matmul %x, %w : (tensor<?x4x8xf32>, tensor<8x2xf32>) -> tensor<?x4x2xf32>
  return %0 : tensor<?x4x2xf32>
}

// -----

// CHECK-LABEL: func @many_rows(
// CHECK-NEXT:    call @dequantize
func.func @many_rows(%x: tensor<2x3x8xf32>, %codes: tensor<8x2xi4>, %s: tensor<f32>, %z: tensor<i4>) -> tensor<2x3x2xf32> {
  %w = q.dequantize %codes, %s, %z : (tensor<8x2xi4>, tensor<f32>, tensor<i4>) -> tensor<8x2xf32>
  %0 = q.matmul %x, %w : (tensor<2x3x8xf32>, tensor<8x2xf32>) -> tensor<2x3x2xf32>
  return %0 : tensor<2x3x2xf32>
}

// -----

// CHECK-LABEL: func @bytes(
// CHECK-NEXT:    call @dequantize
func.func @bytes(%x: tensor<1x8xf32>, %codes: tensor<8x2xi8>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<1x2xf32> {
  %w = q.dequantize %codes, %s, %z : (tensor<8x2xi8>, tensor<f32>, tensor<i8>) -> tensor<8x2xf32>
  %0 = q.matmul %x, %w : (tensor<1x8xf32>, tensor<8x2xf32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}
