// RUN: q-opt %s --q-split-extrema | FileCheck %s

// CHECK-LABEL: func @rows(
// CHECK:         %[[ROWS:.+]] = q.reduce max %arg0 [2]
// CHECK:         q.reduce max %[[ROWS]] [0, 1]
func.func @rows(%x: tensor<?x?x384xf32>) -> tensor<f32> {
  %0 = q.reduce max %x [0, 1, 2] : tensor<?x?x384xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @short_rows_are_joined(
// CHECK:         %[[ROWS:.+]] = q.reduce min %arg0 [1, 2]
// CHECK:         q.reduce min %[[ROWS]] [0]
func.func @short_rows_are_joined(%x: tensor<8x20x20xf32>) -> tensor<f32> {
  %0 = q.reduce min %x [0, 1, 2] : tensor<8x20x20xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @untouched(
// CHECK-NEXT:    q.reduce max %arg0 [0, 1]
// CHECK-NEXT:    q.reduce sum %arg1 [0, 1]
// CHECK-NEXT:    return
func.func @untouched(%row: tensor<1x999xf32>, %x: tensor<9x999xf32>) -> (tensor<f32>, tensor<f32>) {
  %0 = q.reduce max %row [0, 1] : tensor<1x999xf32> -> tensor<f32>
  %1 = q.reduce sum %x [0, 1] : tensor<9x999xf32> -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}
