// RUN: q-opt %s --q-sink-dequantize | FileCheck %s

// CHECK-LABEL: func @whole_rows(
// CHECK-DAG:     %[[X:.+]] = q.gather %arg0, %arg3
// CHECK-DAG:     %[[S:.+]] = q.gather %arg1, %arg3
// CHECK-DAG:     %[[Z:.+]] = q.gather %arg2, %arg3
// CHECK:         q.dequantize %[[X]], %[[S]], %[[Z]] {axis = 2 : i64, block_size = 4 : i64}
func.func @whole_rows(%x: tensor<9x8xi4>, %s: tensor<9x2xf32>, %z: tensor<9x2xi4>, %i: tensor<?x?xi64>) -> tensor<?x?x8xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 4} : (tensor<9x8xi4>, tensor<9x2xf32>, tensor<9x2xi4>) -> tensor<9x8xf32>
  %1 = q.gather %0, %i {axis = 0} : (tensor<9x8xf32>, tensor<?x?xi64>) -> tensor<?x?x8xf32>
  return %1 : tensor<?x?x8xf32>
}

// CHECK-LABEL: func @within_blocks(
// CHECK:         %[[TABLE:.+]] = q.dequantize %arg0
// CHECK:         q.gather %[[TABLE]]
func.func @within_blocks(%x: tensor<9x8xi4>, %s: tensor<9x2xf32>, %z: tensor<9x2xi4>, %i: tensor<?xi64>) -> tensor<9x?xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 4} : (tensor<9x8xi4>, tensor<9x2xf32>, tensor<9x2xi4>) -> tensor<9x8xf32>
  %1 = q.gather %0, %i {axis = 1} : (tensor<9x8xf32>, tensor<?xi64>) -> tensor<9x?xf32>
  return %1 : tensor<9x?xf32>
}
