// RUN: split-file %s %t
// RUN: %{run-everywhere} %t/reduce.mlir --input-shape=3x19x7x5
// RUN: %{run-everywhere} %t/reduce.mlir --input-shape=2x19x0x5
// RUN: %{run-everywhere} %t/pool.mlir --input-shape=2x19x11x8

//--- reduce.mlir
func.func @main(%x: tensor<?x19x?x5xf32>, %u: tensor<3x70xui8>, %i: tensor<3x70xi8>)
    -> (tensor<?x19xf32>, tensor<19x?xf32>, tensor<?x?x5xf32>, tensor<f32>, tensor<70xui8>,
        tensor<3xi8>, tensor<70xi8>, tensor<?x19x?x5xf32>, tensor<?x19x?x5xf32>) {
  %0 = q.reduce mean %x [2, 3] : tensor<?x19x?x5xf32> -> tensor<?x19xf32>
  %1 = q.reduce sum %x [0, 3] : tensor<?x19x?x5xf32> -> tensor<19x?xf32>
  %2 = q.reduce max %x [1] : tensor<?x19x?x5xf32> -> tensor<?x?x5xf32>
  %3 = q.reduce min %x [0, 1, 2, 3] : tensor<?x19x?x5xf32> -> tensor<f32>
  %4 = q.reduce max %u [0] : tensor<3x70xui8> -> tensor<70xui8>
  %5 = q.reduce min %i [1] : tensor<3x70xi8> -> tensor<3xi8>
  %6 = q.reduce sum %i [0] : tensor<3x70xi8> -> tensor<70xi8>
  %7 = q.softmax %x [1] : tensor<?x19x?x5xf32> -> tensor<?x19x?x5xf32>
  %8 = q.softmax %x [2, 3] : tensor<?x19x?x5xf32> -> tensor<?x19x?x5xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : tensor<?x19xf32>, tensor<19x?xf32>, tensor<?x?x5xf32>,
      tensor<f32>, tensor<70xui8>, tensor<3xi8>, tensor<70xi8>, tensor<?x19x?x5xf32>, tensor<?x19x?x5xf32>
}

//--- pool.mlir
func.func @main(%x: tensor<?x19x?x8xf32>, %u: tensor<1x70x9x9xui8>, %i: tensor<2x3x37xi8>)
    -> (tensor<?x19x?x4xf32>, tensor<?x19x?x7xf32>, tensor<?x19x?x8xf32>, tensor<1x70x5x5xui8>, tensor<2x3x37xi8>) {
  %0 = q.pool mean %x [3, 3] {strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 1, 2>}
      : tensor<?x19x?x8xf32> -> tensor<?x19x?x4xf32>
  %1 = q.pool mean %x [2, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x19x?x8xf32> -> tensor<?x19x?x7xf32>
  %2 = q.pool max %x [2, 3] {strides = array<i64: 3, 1>, dilations = array<i64: 2, 2>, pads = array<i64: 1, 2, 0, 2>}
      : tensor<?x19x?x8xf32> -> tensor<?x19x?x8xf32>
  %3 = q.pool max %u [3, 3] {strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : tensor<1x70x9x9xui8> -> tensor<1x70x5x5xui8>
  %4 = q.pool min %i [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 2, 0>}
      : tensor<2x3x37xi8> -> tensor<2x3x37xi8>
  return %0, %1, %2, %3, %4 : tensor<?x19x?x4xf32>, tensor<?x19x?x7xf32>, tensor<?x19x?x8xf32>,
      tensor<1x70x5x5xui8>, tensor<2x3x37xi8>
}
