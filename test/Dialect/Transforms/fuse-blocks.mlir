// RUN: q-opt %s --q-fuse-blocks --canonicalize | FileCheck %s

// CHECK-LABEL: func @floats(
// CHECK-NOT:     q.dequantize
// CHECK:         q.block_matmul %arg0, {{.+}} {block_size = 32 : i64} : (tensor<?x64xf32>, tensor<64x4xui4>
func.func @floats(%x: tensor<?x64xf32>) -> tensor<?x4xf32> {
  %codes = q.constant dense<3> : tensor<64x4xui4>
  %s = q.constant dense<0.5> : tensor<2x4xf32>
  %z = q.constant dense<1> : tensor<2x4xui4>
  %w = q.dequantize %codes, %s, %z {axis = 0, block_size = 32}
      : (tensor<64x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<64x4xf32>
  %y = q.matmul %x, %w : (tensor<?x64xf32>, tensor<64x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: func @short_last_block(
// CHECK:         q.pad %arg0
// CHECK:         q.block_matmul {{.+}} (tensor<?x64xf32>, tensor<64x4xi8>
func.func @short_last_block(%x: tensor<?x40xf32>) -> tensor<?x4xf32> {
  %codes = q.constant dense<3> : tensor<40x4xi8>
  %s = q.constant dense<0.5> : tensor<2x4xf32>
  %z = q.constant dense<1> : tensor<2x4xi8>
  %w = q.dequantize %codes, %s, %z {axis = 0, block_size = 32}
      : (tensor<40x4xi8>, tensor<2x4xf32>, tensor<2x4xi8>) -> tensor<40x4xf32>
  %y = q.matmul %x, %w : (tensor<?x40xf32>, tensor<40x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: func @bytes(
// CHECK-NOT:     q.dequantize
// CHECK:         q.block_matmul %arg0, {{.+}}, %arg1 {block_size = 32 : i64} : (tensor<?x64xi8>
func.func @bytes(%bytes: tensor<?x64xi8>, %scales: tensor<?x2xf32>) -> tensor<?x4xf32> {
  %rows = q.dim %bytes, 0 : tensor<?x64xi8>
  %zero = q.constant dense<0> : tensor<i8>
  %zeros = q.broadcast %zero [] to [%rows, 2] : tensor<i8> -> tensor<?x2xi8>
  %x = q.dequantize %bytes, %scales, %zeros {axis = 1, block_size = 32}
      : (tensor<?x64xi8>, tensor<?x2xf32>, tensor<?x2xi8>) -> tensor<?x64xf32>
  %codes = q.constant dense<3> : tensor<64x4xui4>
  %s = q.constant dense<0.5> : tensor<2x4xf32>
  %z = q.constant dense<1> : tensor<2x4xui4>
  %w = q.dequantize %codes, %s, %z {axis = 0, block_size = 32}
      : (tensor<64x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<64x4xf32>
  %y = q.matmul %x, %w : (tensor<?x64xf32>, tensor<64x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: func @bytes_in_other_blocks(
// CHECK:         %[[X:.+]] = q.dequantize %arg0
// CHECK:         q.block_matmul %[[X]],
func.func @bytes_in_other_blocks(%bytes: tensor<?x64xi8>, %scales: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %rows = q.dim %bytes, 0 : tensor<?x64xi8>
  %zero = q.constant dense<0> : tensor<i8>
  %zeros = q.broadcast %zero [] to [%rows, 4] : tensor<i8> -> tensor<?x4xi8>
  %x = q.dequantize %bytes, %scales, %zeros {axis = 1, block_size = 16}
      : (tensor<?x64xi8>, tensor<?x4xf32>, tensor<?x4xi8>) -> tensor<?x64xf32>
  %codes = q.constant dense<3> : tensor<64x4xui4>
  %s = q.constant dense<0.5> : tensor<2x4xf32>
  %z = q.constant dense<1> : tensor<2x4xui4>
  %w = q.dequantize %codes, %s, %z {axis = 0, block_size = 32}
      : (tensor<64x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<64x4xf32>
  %y = q.matmul %x, %w : (tensor<?x64xf32>, tensor<64x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: func @blocks_that_split_words(
// CHECK-NOT:     q.block_matmul
// CHECK:         q.matmul
func.func @blocks_that_split_words(%x: tensor<?x8xf32>) -> tensor<?x4xf32> {
  %codes = q.constant dense<3> : tensor<8x4xui4>
  %s = q.constant dense<0.5> : tensor<2x4xf32>
  %z = q.constant dense<1> : tensor<2x4xui4>
  %w = q.dequantize %codes, %s, %z {axis = 0, block_size = 4}
      : (tensor<8x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<8x4xf32>
  %y = q.matmul %x, %w : (tensor<?x8xf32>, tensor<8x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
