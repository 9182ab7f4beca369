// RUN: q-opt %s --q-pack-tables --canonicalize | FileCheck %s

// CHECK-LABEL: func @nibbles(
// CHECK:         %[[TABLE:.+]] = q.constant dense<{{\[\[}}33, 67], [15, 240]]>
// CHECK:         q.gather %[[TABLE]], %arg0 {{.+}} -> tensor<?x2xui8>
// CHECK:         q.elementwise shift_right {{.+}} -> tensor<?x2x2xui8>
// CHECK:         q.reshape {{.+}} -> tensor<?x4xui4>
func.func @nibbles(%rows: tensor<?xi64>) -> tensor<?x4xui4> {
  %table = q.constant dense<[[1, 2, 3, 4], [15, 0, 0, 15]]> : tensor<2x4xui4>
  %0 = q.gather %table, %rows {axis = 0} : (tensor<2x4xui4>, tensor<?xi64>) -> tensor<?x4xui4>
  return %0 : tensor<?x4xui4>
}

// CHECK-LABEL: func @rows_that_share_a_byte(
// CHECK:         q.gather {{.+}} -> tensor<?x3xui4>
// CHECK:         q.gather {{.+}} -> tensor<2x?xui4>
func.func @rows_that_share_a_byte(%rows: tensor<?xi64>) -> (tensor<?x3xui4>, tensor<2x?xui4>) {
  %odd = q.constant dense<[[1, 2, 3], [15, 0, 0]]> : tensor<2x3xui4>
  %0 = q.gather %odd, %rows {axis = 0} : (tensor<2x3xui4>, tensor<?xi64>) -> tensor<?x3xui4>
  %even = q.constant dense<[[1, 2], [15, 0]]> : tensor<2x2xui4>
  %1 = q.gather %even, %rows {axis = 1} : (tensor<2x2xui4>, tensor<?xi64>) -> tensor<2x?xui4>
  return %0, %1 : tensor<?x3xui4>, tensor<2x?xui4>
}
