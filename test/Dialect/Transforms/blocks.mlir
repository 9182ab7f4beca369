// RUN: q-opt %s --q-sink-dequantize --q-fuse-quantized | FileCheck %s

// Blocks on the axis of the columns are not one scale for each column.
// CHECK-LABEL: func @blocked_weights_stay_in_float(
// CHECK:         q.matmul {{.+}} -> tensor<?x4xf32>
func.func @blocked_weights_stay_in_float(%x: tensor<?x2xui8>, %z: tensor<ui8>, %w: tensor<2x4xi8>) -> tensor<?x4xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %t = q.constant dense<[[0.5, 0.25], [1.0, 2.0]]> : tensor<2x2xf32>
  %u = q.constant dense<0> : tensor<2x2xi8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %1 = q.dequantize %w, %t, %u {axis = 1, block_size = 2} : (tensor<2x4xi8>, tensor<2x2xf32>, tensor<2x2xi8>) -> tensor<2x4xf32>
  %2 = q.matmul %0, %1 : (tensor<?x2xf32>, tensor<2x4xf32>) -> tensor<?x4xf32>
  return %2 : tensor<?x4xf32>
}

// CHECK-LABEL: func @blocks_do_not_sink(
// CHECK-NEXT:    q.dequantize
// CHECK-NEXT:    q.transpose
func.func @blocks_do_not_sink(%w: tensor<2x4xi8>, %t: tensor<2x2xf32>, %u: tensor<2x2xi8>) -> tensor<4x2xf32> {
  %0 = q.dequantize %w, %t, %u {axis = 1, block_size = 2} : (tensor<2x4xi8>, tensor<2x2xf32>, tensor<2x2xi8>) -> tensor<2x4xf32>
  %1 = q.transpose %0 [1, 0] : tensor<2x4xf32> -> tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

// CHECK-LABEL: func @only_equal_blocks_cancel(
// CHECK:         %[[OTHER:.+]] = q.quantize {{.+}} block_size = 3
// CHECK-NEXT:    return %arg0, %[[OTHER]]
func.func @only_equal_blocks_cancel(%w: tensor<4xi8>, %u: tensor<2xi8>) -> (tensor<4xi8>, tensor<4xi8>) {
  %t = q.constant dense<[0.5, 0.25]> : tensor<2xf32>
  %0 = q.dequantize %w, %t, %u {axis = 0, block_size = 2} : (tensor<4xi8>, tensor<2xf32>, tensor<2xi8>) -> tensor<4xf32>
  %1 = q.quantize %0, %t, %u {axis = 0, block_size = 2} : (tensor<4xf32>, tensor<2xf32>, tensor<2xi8>) -> tensor<4xi8>
  %2 = q.quantize %0, %t, %u {axis = 0, block_size = 3} : (tensor<4xf32>, tensor<2xf32>, tensor<2xi8>) -> tensor<4xi8>
  return %1, %2 : tensor<4xi8>, tensor<4xi8>
}

// CHECK-LABEL: func @blocks_are_not_requantized(
// CHECK-NOT:     q.requantize
// CHECK:         q.quantize
func.func @blocks_are_not_requantized(%x: tensor<1x2xui8>, %w: tensor<2x4xi8>, %u: tensor<1x2xi8>) -> tensor<1x4xi8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<0> : tensor<i32>
  %t = q.constant dense<[[0.5, 0.25]]> : tensor<1x2xf32>
  %0 = q.matmul %x, %w : (tensor<1x2xui8>, tensor<2x4xi8>) -> tensor<1x4xi32>
  %1 = q.dequantize %0, %s, %z : (tensor<1x4xi32>, tensor<f32>, tensor<i32>) -> tensor<1x4xf32>
  %2 = q.quantize %1, %t, %u {axis = 1, block_size = 2} : (tensor<1x4xf32>, tensor<1x2xf32>, tensor<1x2xi8>) -> tensor<1x4xi8>
  return %2 : tensor<1x4xi8>
}
