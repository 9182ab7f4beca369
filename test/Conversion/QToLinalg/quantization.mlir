// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @quantize_unsigned(
// CHECK:         %[[ROWS:.+]] = tensor.dim %arg0
// CHECK:         tensor.empty(%[[ROWS]]) : tensor<?x3xi8>
// CHECK:       ^bb0(%[[X:.+]]: f32, %[[SCALE:.+]]: f32, %[[STORED:.+]]: i8, %{{.+}}: i8):
// CHECK:         %[[SCALED:.+]] = arith.divf %[[X]], %[[SCALE]] : f32
// CHECK:         %[[ZERO:.+]] = arith.extui %[[STORED]]
// CHECK:         arith.constant 0 : i32
// CHECK:         %[[ABOVE:.+]] = arith.cmpf ogt, %[[SCALED]], %[[LOW:.+]] : f32
// CHECK:         arith.select %[[ABOVE]], %[[SCALED]], %[[LOW]]
// CHECK:         arith.constant 255 : i32
// CHECK:         arith.cmpf olt
// CHECK:         math.roundeven
// CHECK:         %[[STEPS:.+]] = arith.fptosi
// CHECK:         %[[SUM:.+]] = arith.addi %[[STEPS]], %[[ZERO]]
// CHECK:         arith.trunci %[[SUM]] overflow<nuw> {q.saturates} : i32 to i8
func.func @quantize_unsigned(%x: tensor<?x3xf32>, %s: tensor<f32>, %z: tensor<ui8>) -> tensor<?x3xui8> {
  %0 = q.quantize %x, %s, %z : (tensor<?x3xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x3xui8>
  return %0 : tensor<?x3xui8>
}

// CHECK-LABEL: func @quantize_signed_per_axis(
// CHECK:         affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d1)>
// CHECK:         arith.extsi
// CHECK:         arith.constant -128 : i32
// CHECK:         arith.constant 127 : i32
// CHECK:         arith.trunci {{.+}} overflow<nsw>
func.func @quantize_signed_per_axis(%x: tensor<2x3xf32>, %s: tensor<3xf32>, %z: tensor<3xi8>) -> tensor<2x3xi8> {
  %0 = q.quantize %x, %s, %z {axis = 1} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xi8>) -> tensor<2x3xi8>
  return %0 : tensor<2x3xi8>
}

// CHECK-LABEL: func @requantize_multiplies(
// CHECK:         %[[SUM:.+]] = arith.sitofp %in : i32 to f32
// CHECK-NEXT:    arith.mulf %[[SUM]],
// CHECK:         math.roundeven
func.func @requantize_multiplies(%x: tensor<?xi32>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<?xi8> {
  %0 = q.requantize %x, %s, %z : (tensor<?xi32>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  return %0 : tensor<?xi8>
}

// CHECK-LABEL: func @dequantize_unsigned(
// CHECK-COUNT-2: arith.extui {{.+}} : i8 to i32
// CHECK-NEXT:    arith.subi
// CHECK-NEXT:    arith.sitofp
// CHECK-NEXT:    arith.mulf
func.func @dequantize_unsigned(%x: tensor<?xui8>, %s: tensor<f32>, %z: tensor<ui8>) -> tensor<?xf32> {
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @zero_is_not_subtracted(
// CHECK:         %[[STEPS:.+]] = arith.extsi %in : i8 to i32
// CHECK-NEXT:    arith.sitofp %[[STEPS]]
func.func @zero_is_not_subtracted(%x: tensor<4xi8>, %s: tensor<f32>) -> tensor<4xf32> {
  %z = q.constant dense<0> : tensor<i8>
  %0 = q.dequantize %x, %s, %z : (tensor<4xi8>, tensor<f32>, tensor<i8>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @difference_of_i32_cannot_overflow(
// CHECK:         arith.subi {{.+}} : i64
func.func @difference_of_i32_cannot_overflow(%x: tensor<4xi32>, %s: tensor<f32>, %z: tensor<i32>) -> tensor<4xf32> {
  %0 = q.dequantize %x, %s, %z : (tensor<4xi32>, tensor<f32>, tensor<i32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @narrow_integers_are_marked(
// CHECK:         linalg.generic {{.+}} {q.stored = ui4}
// CHECK-NOT:     q.stored
func.func @narrow_integers_are_marked(%x: tensor<?xui4>, %y: tensor<?xui8>, %s: tensor<f32>, %xz: tensor<ui4>, %yz: tensor<ui8>) {
  %0 = q.dequantize %x, %s, %xz : (tensor<?xui4>, tensor<f32>, tensor<ui4>) -> tensor<?xf32>
  %1 = q.dequantize %y, %s, %yz : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  return
}
