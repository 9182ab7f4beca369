// RUN: q-opt %s --q-fuse-quantized | FileCheck %s

// With scales that are powers of two, fusing rounds nothing elsewhere.
// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-fuse-quantized -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=50x4 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=50x4 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @main(
// CHECK-DAG:     %[[X:.+]] = q.cast %arg0 : tensor<?x4xui2> -> tensor<?x4xui8>
// CHECK-DAG:     %[[W:.+]] = q.cast %arg1 : tensor<4x3xi4> -> tensor<4x3xi8>
// CHECK:         q.matmul %[[X]] minus %{{.+}} : tensor<ui8>, %[[W]] minus %{{.+}} : tensor<i8>
// CHECK-NEXT:    q.dequantize
func.func @main(%x: tensor<?x4xui2>, %w: tensor<4x3xi4>) -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %xz = q.constant dense<1> : tensor<ui2>
  %wz = q.constant dense<-1> : tensor<i4>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x4xui2>, tensor<f32>, tensor<ui2>) -> tensor<?x4xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<4x3xi4>, tensor<f32>, tensor<i4>) -> tensor<4x3xf32>
  %2 = q.matmul %0, %1 : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @exponent_scales(
// CHECK:         %[[S:.+]] = q.constant dense<2.500000e-01> : tensor<f32>
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0 minus
// CHECK-NEXT:    q.dequantize %[[SUMS]], %[[S]], {{.+}} -> tensor<?x3xf32>
func.func @exponent_scales(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>) -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f8E8M0FNU>
  %xz = q.constant dense<1> : tensor<ui8>
  %wz = q.constant dense<-1> : tensor<i8>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x4xui8>, tensor<f8E8M0FNU>, tensor<ui8>) -> tensor<?x4xbf16>
  %1 = q.dequantize %w, %s, %wz : (tensor<4x3xi8>, tensor<f8E8M0FNU>, tensor<i8>) -> tensor<4x3xbf16>
  %2 = q.matmul %0, %1 : (tensor<?x4xbf16>, tensor<4x3xbf16>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @fp8_weights(
// CHECK:         q.matmul {{.+}} : (tensor<?x4xf32>, tensor<4x3xf32>)
func.func @fp8_weights(%x: tensor<?x4xui8>, %w: tensor<4x3xf8E4M3FN>) -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %xz = q.constant dense<1> : tensor<ui8>
  %wz = q.constant dense<-1.0> : tensor<f8E4M3FN>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<4x3xf8E4M3FN>, tensor<f32>, tensor<f8E4M3FN>) -> tensor<4x3xf32>
  %2 = q.matmul %0, %1 : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @fp4_input(
// CHECK:         q.matmul {{.+}} : (tensor<?x4xf32>, tensor<4x3xf32>)
func.func @fp4_input(%x: tensor<?x4xf4E2M1FN>, %w: tensor<4x3xi8>) -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %xz = q.constant dense<1.0> : tensor<f4E2M1FN>
  %wz = q.constant dense<-1> : tensor<i8>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x4xf4E2M1FN>, tensor<f32>, tensor<f4E2M1FN>) -> tensor<?x4xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<4x3xi8>, tensor<f32>, tensor<i8>) -> tensor<4x3xf32>
  %2 = q.matmul %0, %1 : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @weights_of_32_bits(
// CHECK:         q.matmul {{.+}} : (tensor<?x4xf32>, tensor<4x3xf32>)
func.func @weights_of_32_bits(%x: tensor<?x4xui8>, %w: tensor<4x3xi32>) -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %xz = q.constant dense<1> : tensor<ui8>
  %wz = q.constant dense<-1> : tensor<i32>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<4x3xi32>, tensor<f32>, tensor<i32>) -> tensor<4x3xf32>
  %2 = q.matmul %0, %1 : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @sums_to_four_bits(
// CHECK:         q.requantize {{.+}} -> tensor<?x3xi4>
// CHECK-NEXT:    return
func.func @sums_to_four_bits(%x: tensor<?x4xi8>, %w: tensor<4x3xi8>) -> tensor<?x3xi4> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zero = q.constant dense<0> : tensor<i32>
  %z = q.constant dense<0> : tensor<i4>
  %0 = q.matmul %x, %w : (tensor<?x4xi8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %1 = q.dequantize %0, %s, %zero : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %2 = q.quantize %1, %s, %z : (tensor<?x3xf32>, tensor<f32>, tensor<i4>) -> tensor<?x3xi4>
  return %2 : tensor<?x3xi4>
}

// CHECK-LABEL: func @sums_to_fp8(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @sums_to_fp8(%x: tensor<?x4xi8>, %w: tensor<4x3xi8>) -> tensor<?x3xf8E4M3FN> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zero = q.constant dense<0> : tensor<i32>
  %z = q.constant dense<0.0> : tensor<f8E4M3FN>
  %0 = q.matmul %x, %w : (tensor<?x4xi8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %1 = q.dequantize %0, %s, %zero : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %2 = q.quantize %1, %s, %z : (tensor<?x3xf32>, tensor<f32>, tensor<f8E4M3FN>) -> tensor<?x3xf8E4M3FN>
  return %2 : tensor<?x3xf8E4M3FN>
}

// CHECK-LABEL: func @sums_to_32_bits(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @sums_to_32_bits(%x: tensor<?x4xi8>, %w: tensor<4x3xi8>) -> tensor<?x3xi32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zero = q.constant dense<0> : tensor<i32>
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.matmul %x, %w : (tensor<?x4xi8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %1 = q.dequantize %0, %s, %zero : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %2 = q.quantize %1, %s, %z : (tensor<?x3xf32>, tensor<f32>, tensor<i32>) -> tensor<?x3xi32>
  return %2 : tensor<?x3xi32>
}

// CHECK-LABEL: func @sums_through_bf16(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @sums_through_bf16(%x: tensor<?x4xi8>, %w: tensor<4x3xi8>) -> tensor<?x3xi8> {
  %s = q.constant dense<0.5> : tensor<bf16>
  %zero = q.constant dense<0> : tensor<i32>
  %z = q.constant dense<0> : tensor<i8>
  %0 = q.matmul %x, %w : (tensor<?x4xi8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %1 = q.dequantize %0, %s, %zero : (tensor<?x3xi32>, tensor<bf16>, tensor<i32>) -> tensor<?x3xbf16>
  %2 = q.quantize %1, %s, %z : (tensor<?x3xbf16>, tensor<bf16>, tensor<i8>) -> tensor<?x3xi8>
  return %2 : tensor<?x3xi8>
}

// CHECK-LABEL: func @clamp_of_four_bits(
// CHECK:         q.elementwise max {{.+}} -> tensor<?xi8>
func.func @clamp_of_four_bits(%x: tensor<?xi4>) -> tensor<?xi8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %limit = q.constant dense<0.0> : tensor<f32>
  %xz = q.constant dense<0> : tensor<i4>
  %z = q.constant dense<1> : tensor<i8>
  %n = q.dim %x, 0 : tensor<?xi4>
  %0 = q.dequantize %x, %s, %xz : (tensor<?xi4>, tensor<f32>, tensor<i4>) -> tensor<?xf32>
  %1 = q.broadcast %limit [] to [%n] : tensor<f32> -> tensor<?xf32>
  %2 = q.elementwise max %0, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = q.quantize %2, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  return %3 : tensor<?xi8>
}

// Four bits have no arithmetic.
// CHECK-LABEL: func @clamp_to_four_bits(
// CHECK:         q.elementwise max {{.+}} -> tensor<?xf32>
func.func @clamp_to_four_bits(%x: tensor<?xi8>) -> tensor<?xi4> {
  %s = q.constant dense<0.5> : tensor<f32>
  %limit = q.constant dense<0.0> : tensor<f32>
  %xz = q.constant dense<0> : tensor<i8>
  %z = q.constant dense<1> : tensor<i4>
  %n = q.dim %x, 0 : tensor<?xi8>
  %0 = q.dequantize %x, %s, %xz : (tensor<?xi8>, tensor<f32>, tensor<i8>) -> tensor<?xf32>
  %1 = q.broadcast %limit [] to [%n] : tensor<f32> -> tensor<?xf32>
  %2 = q.elementwise max %0, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = q.quantize %2, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<i4>) -> tensor<?xi4>
  return %3 : tensor<?xi4>
}

// An fp8 may be NaN.
// CHECK-LABEL: func @clamp_of_fp8(
// CHECK:         q.elementwise max {{.+}} -> tensor<?xf32>
func.func @clamp_of_fp8(%x: tensor<?xf8E5M2>) -> tensor<?xi8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %limit = q.constant dense<0.0> : tensor<f32>
  %xz = q.constant dense<0.0> : tensor<f8E5M2>
  %z = q.constant dense<1> : tensor<i8>
  %n = q.dim %x, 0 : tensor<?xf8E5M2>
  %0 = q.dequantize %x, %s, %xz : (tensor<?xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<?xf32>
  %1 = q.broadcast %limit [] to [%n] : tensor<f32> -> tensor<?xf32>
  %2 = q.elementwise max %0, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = q.quantize %2, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  return %3 : tensor<?xi8>
}
