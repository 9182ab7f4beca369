// RUN: q-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @equal_constants_merge(
// CHECK:         return %[[C:.+]], %[[C]] :
func.func @equal_constants_merge() -> (tensor<2xi8>, tensor<2xi8>) {
  %0 = q.constant dense<1> : tensor<2xi8>
  %1 = q.constant dense<1> : tensor<2xi8>
  return %0, %1 : tensor<2xi8>, tensor<2xi8>
}

// CHECK-LABEL: func @static_dim(
// CHECK:         arith.constant 3 : index
// CHECK-NOT:     q.dim
func.func @static_dim(%x: tensor<?x3xf32>) -> index {
  %0 = q.dim %x, 1 : tensor<?x3xf32>
  return %0 : index
}

// CHECK-LABEL: func @dim_follows_producers(
// CHECK-NEXT:    %[[N:.+]] = q.dim %arg0, 0
// CHECK-NEXT:    return %[[N]]
func.func @dim_follows_producers(%x: tensor<?x3xf32>) -> index {
  %0 = q.transpose %x [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  %1 = q.elementwise exp %0 : (tensor<3x?xf32>) -> tensor<3x?xf32>
  %2 = q.dim %1, 1 : tensor<3x?xf32>
  return %2 : index
}

// CHECK-LABEL: func @dim_of_requested_size(
// CHECK-NEXT:    return %arg1
func.func @dim_of_requested_size(%x: tensor<f32>, %n: index) -> index {
  %0 = q.broadcast %x [] to [%n] : tensor<f32> -> tensor<?xf32>
  %1 = q.dim %0, 0 : tensor<?xf32>
  return %1 : index
}

// CHECK-LABEL: func @dim_that_needs_arithmetic(
// CHECK:         q.concat {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    q.dim
// CHECK-NEXT:    return
func.func @dim_that_needs_arithmetic(%x: tensor<?xf32>) -> index {
  %0 = q.concat %x, %x {axis = 0} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = q.dim %0, 0 : tensor<?xf32>
  return %1 : index
}

// CHECK-LABEL: func @idle_movements(
// CHECK-NEXT:    return %arg0
func.func @idle_movements(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %0 = q.reshape %x [2, 3] : tensor<2x3xf32> -> tensor<2x3xf32>
  %1 = q.transpose %0 [0, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %2 = q.broadcast %1 [0, 1] to [2, 3] : tensor<2x3xf32> -> tensor<2x3xf32>
  %3 = q.slice %2 [0, 0] [2, 3] [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %4 = q.pad %3, %s low [0, 0] high [0, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  %5 = q.concat %4 {axis = 0} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %5 : tensor<2x3xf32>
}

// CHECK-LABEL: func @idle_dynamic_movements(
// CHECK-NEXT:    return %arg0
func.func @idle_dynamic_movements(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %n = q.dim %x, 0 : tensor<?x3xf32>
  %s = q.constant dense<0.5> : tensor<f32>
  %0 = q.reshape %x [%n, 3] : tensor<?x3xf32> -> tensor<?x3xf32>
  %1 = q.transpose %0 [0, 1] : tensor<?x3xf32> -> tensor<?x3xf32>
  %2 = q.broadcast %1 [0, 1] to [%n, 3] : tensor<?x3xf32> -> tensor<?x3xf32>
  %3 = q.pad %2, %s low [0, 0] high [0, 0] : tensor<?x3xf32> -> tensor<?x3xf32>
  %4 = q.concat %3 {axis = 0} : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %4 : tensor<?x3xf32>
}

// A size from elsewhere may differ, which only these operations would notice.
// CHECK-LABEL: func @movements_that_check_a_size(
// CHECK-NEXT:    q.reshape
// CHECK-NEXT:    q.broadcast
func.func @movements_that_check_a_size(%x: tensor<?xf32>, %m: index, %n: index) -> tensor<?xf32> {
  %0 = q.reshape %x [%m] : tensor<?xf32> -> tensor<?xf32>
  %1 = q.broadcast %0 [0] to [%n] : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func @known_sizes(
// CHECK-DAG:     q.constant dense<3> : tensor<2xi64>
// CHECK-DAG:     q.from_sizes [%{{.+}}, %arg0]
func.func @known_sizes(%n: index) -> (tensor<2xi64>, tensor<2xi64>) {
  %three = arith.constant 3 : index
  %0 = q.from_sizes [%three, %three] : tensor<2xi64>
  %1 = q.from_sizes [%three, %n] : tensor<2xi64>
  return %0, %1 : tensor<2xi64>, tensor<2xi64>
}

// CHECK-LABEL: func @reshape_of_two_unknown_sizes(
// CHECK:         q.reshape {{.+}} -> tensor<?x?xf32>
// CHECK-NEXT:    return
func.func @reshape_of_two_unknown_sizes(%x: tensor<?x?xf32>, %m: index, %n: index)
    -> tensor<?x?xf32> {
  %0 = q.reshape %x [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func @reshape_of_empty_tensor(
// CHECK:         q.reshape {{.+}} -> tensor<?x0xf32>
// CHECK-NEXT:    return
func.func @reshape_of_empty_tensor(%x: tensor<?x0xf32>, %n: index) -> tensor<?x0xf32> {
  %0 = q.reshape %x [%n, 0] : tensor<?x0xf32> -> tensor<?x0xf32>
  return %0 : tensor<?x0xf32>
}

// CHECK-LABEL: func @reshapes_merge(
// CHECK-NEXT:    %[[Y:.+]] = q.reshape %arg0 [%arg1, 3, 2]
// CHECK-NEXT:    return %[[Y]]
func.func @reshapes_merge(%x: tensor<?x6xf32>, %n: index) -> tensor<?x3x2xf32> {
  %0 = q.reshape %x [%n, 2, 3] : tensor<?x6xf32> -> tensor<?x2x3xf32>
  %1 = q.reshape %0 [%n, 3, 2] : tensor<?x2x3xf32> -> tensor<?x3x2xf32>
  return %1 : tensor<?x3x2xf32>
}

// CHECK-LABEL: func @transposes_merge(
// CHECK-NEXT:    %[[Y:.+]] = q.transpose %arg0 [1, 2, 0]
// CHECK-NEXT:    return %[[Y]]
func.func @transposes_merge(%x: tensor<?x3x4xf32>) -> tensor<3x4x?xf32> {
  %0 = q.transpose %x [1, 0, 2] : tensor<?x3x4xf32> -> tensor<3x?x4xf32>
  %1 = q.transpose %0 [0, 2, 1] : tensor<3x?x4xf32> -> tensor<3x4x?xf32>
  return %1 : tensor<3x4x?xf32>
}

// CHECK-LABEL: func @transposes_cancel(
// CHECK-NEXT:    return %arg0
func.func @transposes_cancel(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = q.transpose %x [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %1 = q.transpose %0 [2, 0, 1] : tensor<3x4x2xf32> -> tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func @transpose_of_unit_axes(
// CHECK-NEXT:    %[[N:.+]] = q.dim %arg0, 0
// CHECK-NEXT:    q.reshape %arg0 [%[[N]], 1, 3]
func.func @transpose_of_unit_axes(%x: tensor<?x3x1xf32>) -> tensor<?x1x3xf32> {
  %0 = q.transpose %x [0, 2, 1] : tensor<?x3x1xf32> -> tensor<?x1x3xf32>
  return %0 : tensor<?x1x3xf32>
}

// CHECK-LABEL: func @unknown_size_may_not_be_one(
// CHECK:         q.transpose {{.+}} -> tensor<3x?xf32>
// CHECK-NEXT:    return
func.func @unknown_size_may_not_be_one(%x: tensor<?x3xf32>) -> tensor<3x?xf32> {
  %0 = q.transpose %x [1, 0] : tensor<?x3xf32> -> tensor<3x?xf32>
  return %0 : tensor<3x?xf32>
}

// CHECK-LABEL: func @transpose_before_broadcast(
// CHECK-NEXT:    %[[T:.+]] = q.transpose %arg0 [1, 0]
// CHECK-NEXT:    q.broadcast %[[T]] [0, 2] to [3, %arg1, 2]
func.func @transpose_before_broadcast(%x: tensor<2x3xf32>, %n: index) -> tensor<3x?x2xf32> {
  %0 = q.broadcast %x [1, 2] to [%n, 2, 3] : tensor<2x3xf32> -> tensor<?x2x3xf32>
  %1 = q.transpose %0 [2, 0, 1] : tensor<?x2x3xf32> -> tensor<3x?x2xf32>
  return %1 : tensor<3x?x2xf32>
}

// CHECK-LABEL: func @transpose_keeps_constant_size_dynamic(
// CHECK:         q.broadcast %arg0 [0] to [2, %{{.+}}] : tensor<2xf32> -> tensor<2x?xf32>
// CHECK-NEXT:    return
func.func @transpose_keeps_constant_size_dynamic(%x: tensor<2xf32>) -> tensor<2x?xf32> {
  %n = arith.constant 5 : index
  %0 = q.broadcast %x [1] to [%n, 2] : tensor<2xf32> -> tensor<?x2xf32>
  %1 = q.transpose %0 [1, 0] : tensor<?x2xf32> -> tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}

// CHECK-LABEL: func @broadcasts_merge(
// CHECK-NEXT:    %[[Y:.+]] = q.broadcast %arg0 [2] to [%arg1, 2, 3]
// CHECK-NEXT:    return %[[Y]]
func.func @broadcasts_merge(%x: tensor<3xf32>, %n: index) -> tensor<?x2x3xf32> {
  %0 = q.broadcast %x [1] to [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  %1 = q.broadcast %0 [1, 2] to [%n, 2, 3] : tensor<2x3xf32> -> tensor<?x2x3xf32>
  return %1 : tensor<?x2x3xf32>
}

// CHECK-LABEL: func @broadcast_that_fixes_a_size(
// CHECK:         q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    return
func.func @broadcast_that_fixes_a_size(%x: tensor<?xf32>) -> tensor<3xf32> {
  %0 = q.broadcast %x [0] to [3] : tensor<?xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @reversing_slice(
// CHECK:         q.slice {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    return
func.func @reversing_slice(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = q.slice %x [2] [3] [-1] : tensor<3xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @slice_of_unknown_size(
// CHECK:         q.slice {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    return
func.func @slice_of_unknown_size(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = q.slice %x [0] [%n] [1] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @pad_of_unknown_size(
// CHECK:         q.pad {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    return
func.func @pad_of_unknown_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %0 = q.pad %x, %s low [0] high [1] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @size_from_tensor(
// CHECK-NEXT:    %[[KNOWN:.+]] = arith.constant -7 : index
// CHECK-NEXT:    %[[READ:.+]] = q.to_size %arg0, 2
// CHECK-NEXT:    return %[[KNOWN]], %[[READ]]
func.func @size_from_tensor(%x: tensor<2x2xi32>) -> (index, index) {
  %c = q.constant dense<[[1, 2], [-7, 4]]> : tensor<2x2xi32>
  %0 = q.to_size %c, 2 : tensor<2x2xi32>
  %1 = q.to_size %x, 2 : tensor<2x2xi32>
  return %0, %1 : index, index
}

// CHECK-LABEL: func @dynamic_pad_is_not_idle(
// CHECK-NEXT:    q.pad
func.func @dynamic_pad_is_not_idle(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = q.pad %x mode edge low [0] high [%n] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
