// RUN: q-opt %s --q-recover-integers | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-recover-integers -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=50x2 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=50x2 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @main(
// CHECK-DAG:     %[[S:.+]] = q.constant dense<2.500000e-01>
// CHECK-DAG:     %[[Z:.+]] = q.constant dense<7> : tensor<ui8>
// CHECK-DAG:     %[[ONE:.+]] = q.constant dense<1.000000e+00>
// CHECK-DAG:     %[[ZERO:.+]] = q.constant dense<0> : tensor<i8>
// CHECK-DAG:     %[[BYTES:.+]] = q.constant dense<{{\[}}[1, -128], [127, 0]]> : tensor<2x2xi8>
// CHECK-DAG:     %[[X:.+]] = q.dequantize %arg0, %[[S]], %[[Z]]
// CHECK-DAG:     %[[W:.+]] = q.dequantize %[[BYTES]], %[[ONE]], %[[ZERO]]
// CHECK:         q.matmul %[[X]], %[[W]]
func.func @main(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %offset = q.constant dense<-4.0> : tensor<f32>
  %scale = q.constant dense<0.25> : tensor<f32>
  %w = q.constant dense<[[1.0, -128.0], [127.0, 0.0]]> : tensor<2x2xf32>
  %1 = q.broadcast %offset [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.broadcast %scale [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %3 = q.elementwise add %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %4 = q.elementwise mul %2, %3 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %5 = q.matmul %4, %w : (tensor<?x2xf32>, tensor<2x2xf32>) -> tensor<?x2xf32>
  return %5 : tensor<?x2xf32>
}

// CHECK-LABEL: func @difference(
// CHECK:         %[[Z:.+]] = q.constant dense<7>
// CHECK:         %[[Y:.+]] = q.dequantize %arg0, %{{.+}}, %[[Z]]
// CHECK-NEXT:    return %[[Y]]
func.func @difference(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<4.0> : tensor<f32>
  %1 = q.broadcast %c [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.elementwise sub %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @subtracted_from_a_scalar(
// CHECK:         q.elementwise sub
func.func @subtracted_from_a_scalar(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<4.0> : tensor<f32>
  %1 = q.broadcast %c [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.elementwise sub %1, %0 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @fractional_offset(
// CHECK:         q.elementwise add
func.func @fractional_offset(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<0.5> : tensor<f32>
  %1 = q.broadcast %c [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.elementwise add %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @zero_point_out_of_range(
// CHECK:         q.elementwise add
func.func @zero_point_out_of_range(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<4.0> : tensor<f32>
  %1 = q.broadcast %c [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.elementwise add %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @already_scaled(
// CHECK:         q.elementwise mul
func.func @already_scaled(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<0.1> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<3.0> : tensor<f32>
  %1 = q.broadcast %c [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.elementwise mul %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @quotient(
// CHECK:         q.elementwise div
func.func @quotient(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<3.0> : tensor<f32>
  %1 = q.broadcast %c [] to [%n, 2] : tensor<f32> -> tensor<?x2xf32>
  %2 = q.elementwise div %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @one_factor_per_column(
// CHECK:         q.elementwise mul
func.func @one_factor_per_column(%x: tensor<?x2xui8>) -> tensor<?x2xf32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %n = q.dim %x, 0 : tensor<?x2xui8>
  %c = q.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %1 = q.broadcast %c [1] to [%n, 2] : tensor<2xf32> -> tensor<?x2xf32>
  %2 = q.elementwise mul %0, %1 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// CHECK-LABEL: func @fractional_weights(
// CHECK:         %[[W:.+]] = q.constant {{.+}} : tensor<2x1xf32>
// CHECK:         q.matmul %{{.+}}, %[[W]]
func.func @fractional_weights(%x: tensor<?x2xui8>) -> tensor<?x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %w = q.constant dense<[[1.0], [0.5]]> : tensor<2x1xf32>
  %1 = q.matmul %0, %w : (tensor<?x2xf32>, tensor<2x1xf32>) -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}

// CHECK-LABEL: func @weights_beyond_a_byte(
// CHECK:         %[[W:.+]] = q.constant {{.+}} : tensor<2x1xf32>
// CHECK:         q.matmul %{{.+}}, %[[W]]
func.func @weights_beyond_a_byte(%x: tensor<?x2xui8>) -> tensor<?x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2xf32>
  %w = q.constant dense<[[-1.0], [128.0]]> : tensor<2x1xf32>
  %1 = q.matmul %0, %w : (tensor<?x2xf32>, tensor<2x1xf32>) -> tensor<?x1xf32>
  return %1 : tensor<?x1xf32>
}

// CHECK-LABEL: func @float_input(
// CHECK:         %[[W:.+]] = q.constant {{.+}} : tensor<2x1xf32>
// CHECK:         q.matmul %{{.+}}, %[[W]]
func.func @float_input(%x: tensor<?x2xf32>) -> tensor<?x1xf32> {
  %w = q.constant dense<1.0> : tensor<2x1xf32>
  %0 = q.matmul %x, %w : (tensor<?x2xf32>, tensor<2x1xf32>) -> tensor<?x1xf32>
  return %0 : tensor<?x1xf32>
}

// CHECK-LABEL: func @unsigned_filters(
// CHECK:         %[[BYTES:.+]] = q.constant {{.+}}0, 255{{.+}} : tensor<1x1x2xui8>
// CHECK:         %[[W:.+]] = q.dequantize %[[BYTES]]
// CHECK-NEXT:    q.conv %{{.+}}, %[[W]]
func.func @unsigned_filters(%x: tensor<?x1x?xi8>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<?x1x?xf32> {
  %w = q.constant dense<[[[0.0, 255.0]]]> : tensor<1x1x2xf32>
  %0 = q.dequantize %x, %s, %z : (tensor<?x1x?xi8>, tensor<f32>, tensor<i8>) -> tensor<?x1x?xf32>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x1x?xf32>, tensor<1x1x2xf32>) -> tensor<?x1x?xf32>
  return %1 : tensor<?x1x?xf32>
}
