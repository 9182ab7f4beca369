// RUN: q-opt %s --q-unfuse-quantized | FileCheck %s

// With scales that are powers of two, unfusing rounds nothing elsewhere.
// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-unfuse-quantized -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=3x2x9 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=3x2x9 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// The weights' scales are ratios * out / in, and the output's scale is found beyond the slice.
// CHECK-LABEL: func @main(
// CHECK:         %[[STORED:.+]] = q.quantize %arg0
// CHECK:         %[[IN:.+]] = q.constant dense<1.562500e-02>
// CHECK:         %[[X:.+]] = q.dequantize %[[STORED]], %[[IN]]
// CHECK:         %[[WS:.+]] = q.constant dense<[1.250000e-01, 2.500000e-01]>
// CHECK:         %[[W:.+]] = q.dequantize %arg1, %[[WS]], {{.+}} {axis = 0 : i64}
// CHECK:         %[[SUMS:.+]] = q.conv %[[X]], %[[W]] {{.+}} -> tensor<?x2x9xf32>
// CHECK:         %[[BS:.+]] = q.constant dense<[0.001953125, 3.906250e-03]>
// CHECK:         q.dequantize %{{.+}}, %[[BS]], {{.+}} -> tensor<2xf32>
// CHECK:         %[[Y:.+]] = q.elementwise add %[[SUMS]]
// CHECK:         %[[OUT:.+]] = q.constant dense<5.000000e-01>
// CHECK:         q.quantize %[[Y]], %[[OUT]], %{{[0-9]+}} : (tensor<?x2x9xf32>, tensor<f32>, tensor<ui8>)
func.func @main(%x: tensor<?x2x9xf32>, %w: tensor<2x2x1xi8>) -> tensor<?x2x9xf32> {
  %in = q.constant dense<0.015625> : tensor<f32>
  %out = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<128> : tensor<ui8>
  %ratios = q.constant dense<[0.00390625, 0.0078125]> : tensor<2xf32>
  %zeros = q.constant dense<128> : tensor<2xui8>
  %bias = q.constant dense<[100, -300]> : tensor<2xi32>
  %n = q.dim %x, 0 : tensor<?x2x9xf32>
  %0 = q.quantize %x, %in, %z : (tensor<?x2x9xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x2x9xui8>
  %1 = q.conv %0 minus %z : tensor<ui8>, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x9xui8>, tensor<2x2x1xi8>) -> tensor<?x2x9xi32>
  %2 = q.broadcast %bias [1] to [%n, 2, 9] : tensor<2xi32> -> tensor<?x2x9xi32>
  %3 = q.elementwise add %1, %2 : (tensor<?x2x9xi32>, tensor<?x2x9xi32>) -> tensor<?x2x9xi32>
  %4 = q.requantize %3, %ratios, %zeros {axis = 1}
      : (tensor<?x2x9xi32>, tensor<2xf32>, tensor<2xui8>) -> tensor<?x2x9xui8>
  %5 = q.slice %4 [0, 0, 8] [%n, 2, 9] [1, 1, -1] : tensor<?x2x9xui8> -> tensor<?x2x9xui8>
  %6 = q.dequantize %5, %out, %z : (tensor<?x2x9xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x2x9xf32>
  return %6 : tensor<?x2x9xf32>
}

// CHECK-LABEL: func @no_stated_scale(
// CHECK:         %[[ONE:.+]] = q.constant dense<1.000000e+00>
// CHECK:         %[[X:.+]] = q.dequantize %arg0, %[[ONE]]
// CHECK:         %[[S:.+]] = q.constant dense<2.500000e-01>
// CHECK:         %[[W:.+]] = q.dequantize %arg1, %[[S]]
// CHECK-NEXT:    %[[Y:.+]] = q.matmul %[[X]], %[[W]]
// CHECK-NEXT:    q.cast %[[Y]] : tensor<?x2xf32> -> tensor<?x2xf16>
func.func @no_stated_scale(%x: tensor<?x2xi8>, %w: tensor<2x2xi8>) -> tensor<?x2xf16> {
  %s = q.constant dense<0.25> : tensor<f32>
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.matmul %x, %w : (tensor<?x2xi8>, tensor<2x2xi8>) -> tensor<?x2xi32>
  %1 = q.dequantize %0, %s, %z : (tensor<?x2xi32>, tensor<f32>, tensor<i32>) -> tensor<?x2xf16>
  return %1 : tensor<?x2xf16>
}

// CHECK-LABEL: func @zero_point_per_column(
// CHECK:         q.matmul {{.+}} -> tensor<?x2xf32>
// CHECK:         q.quantize {{.+}} {axis = 1 : i64}
func.func @zero_point_per_column(%x: tensor<?x2xi8>, %w: tensor<2x2xi8>) -> tensor<?x2xi8> {
  %s = q.constant dense<0.25> : tensor<2xf32>
  %z = q.constant dense<[1, 2]> : tensor<2xi8>
  %0 = q.matmul %x, %w : (tensor<?x2xi8>, tensor<2x2xi8>) -> tensor<?x2xi32>
  %1 = q.requantize %0, %s, %z {axis = 1} : (tensor<?x2xi32>, tensor<2xf32>, tensor<2xi8>) -> tensor<?x2xi8>
  return %1 : tensor<?x2xi8>
}

// CHECK-LABEL: func @unknown_scale(
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0, %arg1
// CHECK-NEXT:    q.dequantize %[[SUMS]]
func.func @unknown_scale(%x: tensor<2x2xi8>, %w: tensor<2x2xi8>, %s: tensor<f32>) -> tensor<2x2xf32> {
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.matmul %x, %w : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi32>
  %1 = q.dequantize %0, %s, %z : (tensor<2x2xi32>, tensor<f32>, tensor<i32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: func @scale_of_zero(
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0, %arg1
// CHECK-NEXT:    q.dequantize %[[SUMS]]
func.func @scale_of_zero(%x: tensor<2x2xi8>, %w: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %s = q.constant dense<0.0> : tensor<f32>
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.matmul %x, %w : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi32>
  %1 = q.dequantize %0, %s, %z : (tensor<2x2xi32>, tensor<f32>, tensor<i32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: func @offset_sums(
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0, %arg1
// CHECK-NEXT:    q.dequantize %[[SUMS]]
func.func @offset_sums(%x: tensor<2x2xi8>, %w: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<1> : tensor<i32>
  %0 = q.matmul %x, %w : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi32>
  %1 = q.dequantize %0, %s, %z : (tensor<2x2xi32>, tensor<f32>, tensor<i32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: func @scale_per_row(
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0, %arg1
// CHECK-NEXT:    q.dequantize %[[SUMS]]
func.func @scale_per_row(%x: tensor<2x2xi8>, %w: tensor<2x2xi8>) -> tensor<2x2xf32> {
  %s = q.constant dense<[0.5, 2.0]> : tensor<2xf32>
  %z = q.constant dense<0> : tensor<2xi32>
  %0 = q.matmul %x, %w : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi32>
  %1 = q.dequantize %0, %s, %z {axis = 0} : (tensor<2x2xi32>, tensor<2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}
