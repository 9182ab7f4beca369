// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @constants_lose_their_signs(
func.func @constants_lose_their_signs() {
  // CHECK: arith.constant dense<[1, -1]> : tensor<2xi8>
  %0 = q.constant dense<[1, 255]> : tensor<2xui8>
  // CHECK: arith.constant dense<[1, 0]> : tensor<2xi8>
  %1 = q.constant dense<[true, false]> : tensor<2xi1>
  // CHECK: arith.constant dense_resource<bytes> : tensor<2xi8>
  %2 = q.constant dense_resource<bytes> : tensor<2xui8>
  return
}

// CHECK-LABEL: func @calls_lose_their_signs(%arg0: tensor<?xi8>) -> tensor<?xi8>
// CHECK:         call @calls_lose_their_signs(%arg0) : (tensor<?xi8>) -> tensor<?xi8>
func.func @calls_lose_their_signs(%x: tensor<?xui8>) -> tensor<?xui8> {
  %0 = call @calls_lose_their_signs(%x) : (tensor<?xui8>) -> tensor<?xui8>
  return %0 : tensor<?xui8>
}

// CHECK-LABEL: func @sizes(
// CHECK:         %[[N:.+]] = tensor.dim %arg0
// CHECK:         %[[BITS:.+]] = arith.index_cast %[[N]] : index to i64
// CHECK:         tensor.from_elements %[[BITS]] : tensor<1xi64>
// CHECK:         : tensor<0xi64>
func.func @sizes(%x: tensor<?xui8>) {
  %n = q.dim %x, 0 : tensor<?xui8>
  %0 = q.from_sizes [%n] : tensor<1xi64>
  %1 = q.from_sizes [] : tensor<0xi64>
  return
}

// CHECK-LABEL: func @reshape(
func.func @reshape(%x: tensor<?x6xui8>, %n: index, %one: tensor<f32>, %list: tensor<1xf32>) {
  // CHECK: %[[FLAT:.+]] = tensor.collapse_shape %arg0 {{.+}} into tensor<?xi8>
  // CHECK: tensor.expand_shape %[[FLAT]] {{.+}} output_shape [%arg1, 2, 3]
  %0 = q.reshape %x [%n, 2, 3] : tensor<?x6xui8> -> tensor<?x2x3xui8>
  // CHECK: tensor.cast {{.+}} : tensor<?xi8> to tensor<12xi8>
  %1 = q.reshape %x [12] : tensor<?x6xui8> -> tensor<12xui8>
  // CHECK: tensor.expand_shape %arg2 [] {{.+}} into tensor<1xf32>
  %2 = q.reshape %one [1] : tensor<f32> -> tensor<1xf32>
  // CHECK: tensor.collapse_shape {{.+}} [] : tensor<1xf32> into tensor<f32>
  %3 = q.reshape %list [] : tensor<1xf32> -> tensor<f32>
  return
}

// CHECK-LABEL: func @copies(
func.func @copies(%x: tensor<?x3x4xf32>, %row: tensor<3xf32>, %n: index) {
  // CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d2, d0)>, {{.+}} : tensor<4x?x3xf32>)
  %0 = q.transpose %x [2, 0, 1] : tensor<?x3x4xf32> -> tensor<4x?x3xf32>
  // CHECK: tensor.empty(%arg2) : tensor<?x3x4xf32>
  // CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d1)>,
  %1 = q.broadcast %row [1] to [%n, 3, 4] : tensor<3xf32> -> tensor<?x3x4xf32>
  return
}

// CHECK-LABEL: func @forward_slice(
// CHECK:         tensor.extract_slice %arg0[0, 1] [%arg1, 3] [1, 2]
func.func @forward_slice(%x: tensor<?x8xui8>, %n: index) {
  %0 = q.slice %x [0, 1] [%n, 3] [1, 2] : tensor<?x8xui8> -> tensor<?x3xui8>
  return
}

// CHECK-LABEL: func @backward_and_empty_slices(
// CHECK-NOT:     tensor.extract_slice
// CHECK:         arith.constant -2 : index
// CHECK:         tensor.extract %arg0[
// CHECK-NOT:     tensor.extract_slice
// CHECK:         tensor.empty() : tensor<0xf32>
func.func @backward_and_empty_slices(%x: tensor<8xf32>) {
  %0 = q.slice %x [6] [3] [-2] : tensor<8xf32> -> tensor<3xf32>
  %1 = q.slice %x [8] [0] [1] : tensor<8xf32> -> tensor<0xf32>
  return
}

// CHECK-LABEL: func @pad(
// CHECK:         %[[VALUE:.+]] = tensor.extract %arg1[]
// CHECK:         tensor.pad %arg0 low[0, 1] high[0, 2]
// CHECK:           tensor.yield %[[VALUE]] : i8
func.func @pad(%x: tensor<?x8xui8>, %v: tensor<ui8>) {
  %0 = q.pad %x, %v low [0, 1] high [0, 2] : tensor<?x8xui8> -> tensor<?x11xui8>
  return
}

// CHECK-LABEL: func @gather_clamps(
// CHECK:         %[[ROW:.+]] = linalg.index 0
// CHECK:         %[[LOW:.+]] = arith.maxsi {{.+}}, %c0
// CHECK:         %[[ENTRY:.+]] = arith.minsi %[[LOW]], %c7
// CHECK:         tensor.extract %arg0[%[[ROW]], %[[ENTRY]]]
func.func @gather_clamps(%x: tensor<?x8xf32>, %i: tensor<5xi64>) {
  %0 = q.gather %x, %i {axis = 1} : (tensor<?x8xf32>, tensor<5xi64>) -> tensor<?x5xf32>
  return
}

// CHECK-LABEL: func @concat(
// CHECK:         tensor.concat dim(1) %arg0, %arg1 {{.+}} -> tensor<?x5xi8>
func.func @concat(%x: tensor<?x2xui8>, %y: tensor<?x3xui8>) {
  %0 = q.concat %x, %y {axis = 1} : (tensor<?x2xui8>, tensor<?x3xui8>) -> tensor<?x5xui8>
  return
}

{-# dialect_resources: { builtin: { bytes: "0x0100000001FF" } } #-}

// CHECK-LABEL: func @pad_by_mode(
// CHECK:         %[[ROW:.+]] = linalg.index 0
// CHECK:         %[[PHASE:.+]] = arith.remui
// CHECK:         tensor.extract %arg0[%[[ROW]], %[[PHASE]]]
func.func @pad_by_mode(%x: tensor<?x4xf32>) {
  %0 = q.pad %x mode wrap low [0, 1] high [0, 2] : tensor<?x4xf32> -> tensor<?x7xf32>
  return
}
