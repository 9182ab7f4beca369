// RUN: q-opt %s --q-recompose | FileCheck %s

!rows = tensor<?x8xf32>
!column = tensor<?xf32>

// CHECK-LABEL: func @layer_norm
// CHECK-NEXT:    %[[Y:.+]] = q.norm centered %arg0 [1] {epsilon = 2.500000e-01 : f32}
// CHECK-NEXT:    return %[[Y]]
func.func @layer_norm(%x: !rows, %n: index) -> !rows {
  %0 = q.reduce mean %x [1] : !rows -> !column
  %1 = q.broadcast %0 [0] to [%n, 8] : !column -> !rows
  %2 = q.elementwise sub %x, %1 : (!rows, !rows) -> !rows
  %3 = q.elementwise mul %2, %2 : (!rows, !rows) -> !rows
  %4 = q.reduce mean %3 [1] : !rows -> !column
  %quarter = q.constant dense<0.25> : tensor<f32>
  %epsilon = q.broadcast %quarter [] to [%n] : tensor<f32> -> !column
  %5 = q.elementwise add %4, %epsilon : (!column, !column) -> !column
  %6 = q.elementwise sqrt %5 : (!column) -> !column
  %7 = q.broadcast %6 [0] to [%n, 8] : !column -> !rows
  %8 = q.elementwise div %2, %7 : (!rows, !rows) -> !rows
  return %8 : !rows
}

!square = tensor<8x8xf32>
!row = tensor<8xf32>

// CHECK-LABEL: func @deviation_of_rows_divides_columns
// CHECK-NOT:     q.norm
func.func @deviation_of_rows_divides_columns(%x: !square) -> !square {
  %0 = q.elementwise mul %x, %x : (!square, !square) -> !square
  %1 = q.reduce mean %0 [1] : !square -> !row
  %epsilon = q.constant dense<0.25> : !row
  %2 = q.elementwise add %1, %epsilon : (!row, !row) -> !row
  %3 = q.elementwise sqrt %2 : (!row) -> !row
  %4 = q.broadcast %3 [1] to [8, 8] : !row -> !square
  %5 = q.elementwise div %x, %4 : (!square, !square) -> !square
  return %5 : !square
}

!heads = tensor<1x2x?x8xf32>
!columns = tensor<1x2x8x?xf32>
!scores = tensor<1x2x?x?xf32>
!mask = tensor<1x2x?x?xi1>

// The masks are combined before they are repeated for each head.
// CHECK-LABEL: func @masks_stay_small
// CHECK:         %[[CAUSAL:.+]] = q.elementwise select {{.+}} -> tensor<?x?xf32>
// CHECK:         %[[BOTH:.+]] = q.elementwise add {{.+}} -> tensor<?x?xf32>
// CHECK:         %[[BIAS:.+]] = q.broadcast %[[BOTH]] [2, 3]
// CHECK:         q.attention %{{.+}}, %arg0, %arg0 bias %[[BIAS]] : {{.+}} {scale = 1.0
// CHECK-NOT:     q.matmul
func.func @masks_stay_small(%x: !heads, %seen: tensor<?x?xi1>, %padding: tensor<?xf32>, %n: index) -> !heads {
  %0 = q.transpose %x [0, 1, 3, 2] : !heads -> !columns
  %1 = q.matmul %x, %0 : (!heads, !columns) -> !scores
  %lowest = q.constant dense<-3.0e38> : tensor<f32>
  %2 = q.broadcast %lowest [] to [1, 2, %n, %n] : tensor<f32> -> !scores
  %3 = q.broadcast %seen [2, 3] to [1, 2, %n, %n] : tensor<?x?xi1> -> !mask
  %4 = q.elementwise select %3, %1, %2 : (!mask, !scores, !scores) -> !scores
  %5 = q.broadcast %padding [3] to [1, 2, %n, %n] : tensor<?xf32> -> !scores
  %6 = q.elementwise add %5, %4 : (!scores, !scores) -> !scores
  %7 = q.softmax %6 [3] : !scores -> !scores
  %8 = q.matmul %7, %x : (!scores, !heads) -> !heads
  return %8 : !heads
}

// CHECK-LABEL: func @weights_are_a_result
// CHECK-NOT:     q.attention
func.func @weights_are_a_result(%x: !heads, %keys: !columns) -> (!heads, !scores) {
  %0 = q.matmul %x, %keys : (!heads, !columns) -> !scores
  %1 = q.softmax %0 [3] : !scores -> !scores
  %2 = q.matmul %1, %x : (!scores, !heads) -> !heads
  return %2, %1 : !heads, !scores
}
