// RUN: q-opt %s --q-tabulate | FileCheck %s

// CHECK-LABEL: func @silu(
// CHECK:         q.elementwise sigmoid {{.+}} -> tensor<256xf32>
// CHECK:         %[[TABLE:.+]] = q.quantize {{.+}} -> tensor<256xi8>
// CHECK:         %[[BYTES:.+]] = q.cast %arg0 : tensor<?x4xi8> -> tensor<?x4xui8>
// CHECK:         %[[KEYS:.+]] = q.cast %[[BYTES]]
// CHECK:         %[[RESULT:.+]] = q.gather %[[TABLE]], %[[KEYS]]
// CHECK-NEXT:    return %[[RESULT]]
func.func @silu(%x: tensor<?x4xi8>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<?x4xi8> {
  %0 = q.dequantize %x, %s, %z : (tensor<?x4xi8>, tensor<f32>, tensor<i8>) -> tensor<?x4xf32>
  %1 = q.elementwise sigmoid %0 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %8 = q.elementwise mul %0, %1 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %9 = q.quantize %8, %s, %z : (tensor<?x4xf32>, tensor<f32>, tensor<i8>) -> tensor<?x4xi8>
  return %9 : tensor<?x4xi8>
}

// CHECK-LABEL: func @cheaper_to_compute(
// CHECK-NOT:     q.gather
func.func @cheaper_to_compute(%x: tensor<?x4xui8>, %s: tensor<f32>, %z: tensor<ui8>) -> tensor<?x4xui8> {
  %0 = q.dequantize %x, %s, %z : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %8 = q.elementwise neg %0 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %9 = q.quantize %8, %s, %z : (tensor<?x4xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x4xui8>
  return %9 : tensor<?x4xui8>
}

// CHECK-LABEL: func @needs_another_tensor(
// CHECK-NOT:     q.gather
func.func @needs_another_tensor(%x: tensor<?x4xui8>, %s: tensor<f32>, %z: tensor<ui8>, %y: tensor<?x4xf32>) -> tensor<?x4xui8> {
  %0 = q.dequantize %x, %s, %z : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %1 = q.elementwise sigmoid %0 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %8 = q.elementwise mul %y, %1 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %9 = q.quantize %8, %s, %z : (tensor<?x4xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x4xui8>
  return %9 : tensor<?x4xui8>
}

// CHECK-LABEL: func @has_two_keys(
// CHECK-NOT:     q.gather
func.func @has_two_keys(%x: tensor<?x4xui8>, %y: tensor<?x4xui8>, %s: tensor<f32>, %z: tensor<ui8>) -> tensor<?x4xui8> {
  %0 = q.dequantize %x, %s, %z : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %1 = q.dequantize %y, %s, %z : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %2 = q.elementwise pow %0, %1 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %3 = q.quantize %2, %s, %z : (tensor<?x4xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x4xui8>
  return %3 : tensor<?x4xui8>
}

// CHECK-LABEL: func @more_than_a_byte(
// CHECK-NOT:     q.gather
func.func @more_than_a_byte(%x: tensor<?x4xi16>, %s: tensor<f32>, %z: tensor<i16>) -> tensor<?x4xi16> {
  %0 = q.dequantize %x, %s, %z : (tensor<?x4xi16>, tensor<f32>, tensor<i16>) -> tensor<?x4xf32>
  %1 = q.elementwise sigmoid %0 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %8 = q.elementwise mul %0, %1 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %9 = q.quantize %8, %s, %z : (tensor<?x4xf32>, tensor<f32>, tensor<i16>) -> tensor<?x4xi16>
  return %9 : tensor<?x4xi16>
}
