// RUN: q-opt %s --canonicalize | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --canonicalize -o %t/after.mlir
// RUN: q-run --target=evaluator %s --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --output-dir=%t/after
// RUN: cmp %t/before/output_0.pb %t/after/output_0.pb

// CHECK-LABEL: func @main(
// CHECK-DAG:     %[[S:.+]] = q.reshape %arg1 [3]
// CHECK-DAG:     %[[Z:.+]] = q.reshape %arg2 [3]
// CHECK:         q.dequantize %arg0, %[[S]], %[[Z]] {axis = 1 : i64}
func.func @main(%x: tensor<20x3xi4>, %s: tensor<1x3xf32>, %z: tensor<1x3xi4>) -> tensor<20x3xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 0, block_size = 32}
      : (tensor<20x3xi4>, tensor<1x3xf32>, tensor<1x3xi4>) -> tensor<20x3xf32>
  return %0 : tensor<20x3xf32>
}

// CHECK-LABEL: func @per_tensor(
// CHECK:         q.quantize {{.+}} {saturate} : (tensor<1x8xf32>, tensor<f32>, tensor<f8E5M2>)
func.func @per_tensor(%x: tensor<1x8xf32>, %s: tensor<1x1xf32>, %z: tensor<1x1xf8E5M2>) -> tensor<1x8xf8E5M2> {
  %0 = q.quantize %x, %s, %z {axis = 1, block_size = 8, saturate}
      : (tensor<1x8xf32>, tensor<1x1xf32>, tensor<1x1xf8E5M2>) -> tensor<1x8xf8E5M2>
  return %0 : tensor<1x8xf8E5M2>
}

// CHECK-LABEL: func @requantize(
// CHECK:         q.requantize {{.+}} {axis = 0 : i64} : (tensor<3x8xi32>, tensor<3xf32>, tensor<3xi8>)
func.func @requantize(%x: tensor<3x8xi32>, %s: tensor<3x1xf32>, %z: tensor<3x1xi8>) -> tensor<3x8xi8> {
  %0 = q.requantize %x, %s, %z {axis = 1, block_size = 8}
      : (tensor<3x8xi32>, tensor<3x1xf32>, tensor<3x1xi8>) -> tensor<3x8xi8>
  return %0 : tensor<3x8xi8>
}

// CHECK-LABEL: func @two_blocks(
// CHECK-NEXT:    q.dequantize {{.+}} block_size = 8
func.func @two_blocks(%x: tensor<9xi8>, %s: tensor<2xf32>, %z: tensor<2xi8>) -> tensor<9xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 0, block_size = 8} : (tensor<9xi8>, tensor<2xf32>, tensor<2xi8>) -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// CHECK-LABEL: func @two_other_axes(
// CHECK-NEXT:    q.dequantize {{.+}} block_size = 8
func.func @two_other_axes(%x: tensor<2x8x3xi8>, %s: tensor<2x1x3xf32>, %z: tensor<2x1x3xi8>) -> tensor<2x8x3xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 8}
      : (tensor<2x8x3xi8>, tensor<2x1x3xf32>, tensor<2x1x3xi8>) -> tensor<2x8x3xf32>
  return %0 : tensor<2x8x3xf32>
}

// That one block covers the axis must still be checked at run time.
// CHECK-LABEL: func @dynamic_axis(
// CHECK-NEXT:    q.dequantize {{.+}} block_size = 8
func.func @dynamic_axis(%x: tensor<?xi8>, %s: tensor<1xf32>, %z: tensor<1xi8>) -> tensor<?xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 0, block_size = 8} : (tensor<?xi8>, tensor<1xf32>, tensor<1xi8>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
