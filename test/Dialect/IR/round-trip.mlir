// RUN: q-opt %s | q-opt | FileCheck %s
// RUN: q-opt %s --emit-bytecode | q-opt | FileCheck %s
// RUN: q-opt %s --mlir-print-op-generic | q-opt | FileCheck %s

// CHECK-LABEL: func @quantization(
// CHECK:         q.constant dense<[1, 2, 3]> : tensor<3xui8>
// CHECK:         q.quantize %arg0, {{.*}}{axis = 1 : i64} : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3xui8>
// CHECK-NEXT:    q.dequantize {{.*}} : (tensor<?x3xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x3xf32>
// CHECK-NEXT:    q.requantize %arg1, {{.*}} : (tensor<i32>, tensor<f32>, tensor<i8>) -> tensor<i8>
func.func @quantization(%x: tensor<?x3xf32>, %sums: tensor<i32>) -> tensor<i8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.quantize %x, %s3, %z3 {axis = 1}
      : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3xui8>
  %1 = q.dequantize %0, %s, %z : (tensor<?x3xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x3xf32>
  %2 = q.requantize %sums, %s, %zi : (tensor<i32>, tensor<f32>, tensor<i8>) -> tensor<i8>
  return %2 : tensor<i8>
}

// CHECK-LABEL: func @pointwise(
// CHECK:         q.elementwise tanh {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    q.elementwise less {{.+}} -> tensor<?xi1>
// CHECK-NEXT:    q.elementwise select {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    q.cast {{.+}} -> tensor<?xui64>
// CHECK-NEXT:    return
func.func @pointwise(%x: tensor<?xf32>) -> tensor<?xui64> {
  %0 = q.elementwise tanh %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = q.elementwise less %x, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi1>
  %2 = q.elementwise select %1, %x, %0
      : (tensor<?xi1>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = q.cast %2 : tensor<?xf32> -> tensor<?xui64>
  return %3 : tensor<?xui64>
}

// CHECK-LABEL: func @contractions(
// CHECK:         q.matmul %arg0, %arg1 : (tensor<?x4x4xui8>, tensor<4x4xi8>) -> tensor<?x4x4xi32>
// CHECK-NEXT:    q.matmul %arg0 minus %arg3 : tensor<ui8>, %arg1 : (
// CHECK-NEXT:    q.matmul %arg0, %arg1 minus %arg4 : tensor<i8> : (
// CHECK-NEXT:    q.conv %arg0 minus %arg3 : tensor<ui8>, %arg2 minus %arg4 : tensor<i8>
// CHECK-SAME:    {channels_last, dilations = array<i64: 3>, groups = 2 : i64, pads = array<i64: 1, 2>, strides = array<i64: 2>}
func.func @contractions(%x: tensor<?x4x4xui8>, %w: tensor<4x4xi8>, %f: tensor<6x2x2xi8>,
    %a: tensor<ui8>, %b: tensor<i8>) -> tensor<?x2x6xi32> {
  %0 = q.matmul %x, %w : (tensor<?x4x4xui8>, tensor<4x4xi8>) -> tensor<?x4x4xi32>
  %1 = q.matmul %x minus %a : tensor<ui8>, %w
      : (tensor<?x4x4xui8>, tensor<4x4xi8>) -> tensor<?x4x4xi32>
  %2 = q.matmul %x, %w minus %b : tensor<i8>
      : (tensor<?x4x4xui8>, tensor<4x4xi8>) -> tensor<?x4x4xi32>
  %3 = q.conv %x minus %a : tensor<ui8>, %f minus %b : tensor<i8> {strides = array<i64: 2>, dilations = array<i64: 3>, pads = array<i64: 1, 2>, groups = 2, channels_last}
      : (tensor<?x4x4xui8>, tensor<6x2x2xi8>) -> tensor<?x2x6xi32>
  return %3 : tensor<?x2x6xi32>
}

// CHECK-LABEL: func @reductions(
// CHECK:         q.reduce mean %arg0 [0, 2] : tensor<?x2x4xf32> -> tensor<2xf32>
// CHECK-NEXT:    q.pool max %arg0 [2] {{{.*}}strides = array<i64: 2>} : tensor<?x2x4xf32> -> tensor<?x2x2xf32>
// CHECK-NEXT:    q.softmax %arg0 [1, 2] : tensor<?x2x4xf32> -> tensor<?x2x4xf32>
func.func @reductions(%x: tensor<?x2x4xf32>) -> tensor<?x2x4xf32> {
  %0 = q.reduce mean %x [0, 2] : tensor<?x2x4xf32> -> tensor<2xf32>
  %1 = q.pool max %x [2] {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x4xf32> -> tensor<?x2x2xf32>
  %2 = q.softmax %x [1, 2] : tensor<?x2x4xf32> -> tensor<?x2x4xf32>
  return %2 : tensor<?x2x4xf32>
}

// CHECK-LABEL: func @data(
// CHECK:         %[[N:.+]] = q.dim %arg0, 0 : tensor<?x8xf32>
// CHECK-NEXT:    q.from_sizes [%[[N]], %[[N]]] : tensor<2xi64>
// CHECK-NEXT:    q.reshape %arg0 [%[[N]], 2, 4] : tensor<?x8xf32> -> tensor<?x2x4xf32>
// CHECK-NEXT:    q.transpose %arg0 [1, 0] : tensor<?x8xf32> -> tensor<8x?xf32>
// CHECK-NEXT:    q.broadcast %arg0 [0, 2] to [%[[N]], 3, 8] : tensor<?x8xf32> -> tensor<?x3x8xf32>
// CHECK-NEXT:    q.slice %arg0 [0, %[[N]]] [%[[N]], 3] [1, -2] : tensor<?x8xf32> -> tensor<?x3xf32>
// CHECK-NEXT:    q.pad %arg0, %arg1 low [0, 1] high [0, 2] : tensor<?x8xf32> -> tensor<?x11xf32>
// CHECK-NEXT:    q.gather %arg0, %arg2 {axis = 1 : i64} : (tensor<?x8xf32>, tensor<5xi64>) -> tensor<?x5xf32>
// CHECK-NEXT:    q.concat %arg0, {{.*}}{axis = 1 : i64} : (tensor<?x8xf32>, tensor<?x5xf32>) -> tensor<?x13xf32>
func.func @data(%x: tensor<?x8xf32>, %v: tensor<f32>, %i: tensor<5xi64>) -> tensor<?x13xf32> {
  %n = q.dim %x, 0 : tensor<?x8xf32>
  %0 = q.from_sizes [%n, %n] : tensor<2xi64>
  %1 = q.reshape %x [%n, 2, 4] : tensor<?x8xf32> -> tensor<?x2x4xf32>
  %2 = q.transpose %x [1, 0] : tensor<?x8xf32> -> tensor<8x?xf32>
  %3 = q.broadcast %x [0, 2] to [%n, 3, 8] : tensor<?x8xf32> -> tensor<?x3x8xf32>
  %4 = q.slice %x [0, %n] [%n, 3] [1, -2] : tensor<?x8xf32> -> tensor<?x3xf32>
  %5 = q.pad %x, %v low [0, 1] high [0, 2] : tensor<?x8xf32> -> tensor<?x11xf32>
  %6 = q.gather %x, %i {axis = 1} : (tensor<?x8xf32>, tensor<5xi64>) -> tensor<?x5xf32>
  %7 = q.concat %x, %6 {axis = 1} : (tensor<?x8xf32>, tensor<?x5xf32>) -> tensor<?x13xf32>
  return %7 : tensor<?x13xf32>
}

// CHECK-LABEL: func @narrowing(
// CHECK-NEXT:    q.cast %arg0 saturate : tensor<?xbf16> -> tensor<?xf8E4M3FN>
// CHECK-NEXT:    q.cast %arg0 round down : tensor<?xbf16> -> tensor<?xf8E8M0FNU>
// CHECK-NEXT:    q.cast %arg0 saturate round nearest :
// CHECK-NEXT:    q.quantize {{.+}} {saturate} : {{.+}} -> tensor<?xf8E5M2>
// CHECK-NEXT:    q.dequantize {{.+}} : (tensor<?xf8E5M2>, tensor<f8E8M0FNU>, tensor<f8E5M2>) -> tensor<?xf16>
// CHECK-NEXT:    q.elementwise less_equal {{.+}} -> tensor<?xi1>
func.func @narrowing(%x: tensor<?xbf16>, %s: tensor<bf16>, %e: tensor<f8E8M0FNU>, %z: tensor<f8E5M2>) {
  %0 = q.cast %x saturate : tensor<?xbf16> -> tensor<?xf8E4M3FN>
  %1 = q.cast %x round down : tensor<?xbf16> -> tensor<?xf8E8M0FNU>
  %2 = q.cast %x saturate round nearest : tensor<?xbf16> -> tensor<?xf8E8M0FNU>
  %3 = q.quantize %x, %s, %z {saturate} : (tensor<?xbf16>, tensor<bf16>, tensor<f8E5M2>) -> tensor<?xf8E5M2>
  %4 = q.dequantize %3, %e, %z : (tensor<?xf8E5M2>, tensor<f8E8M0FNU>, tensor<f8E5M2>) -> tensor<?xf16>
  %5 = q.elementwise less_equal %x, %x : (tensor<?xbf16>, tensor<?xbf16>) -> tensor<?xi1>
  return
}

// CHECK-LABEL: func @run_time_sizes(
// CHECK-NEXT:    %[[N:.+]] = q.to_size %arg1, 3 : tensor<2x2xi32>
// CHECK-NEXT:    q.iota [%[[N]]] : tensor<?xi64>
// CHECK-NEXT:    q.sort %arg0 [5] : tensor<?x8xf32> -> tensor<?x5xi64>
// CHECK-NEXT:    q.sort descending %arg0 [%[[N]]] : tensor<?x8xf32> -> tensor<?x?xi64>
// CHECK-NEXT:    q.gather {{.+}} {axis = 1 : i64, batched}
// CHECK-NEXT:    q.pad %arg0, %arg2 low [0, %[[N]]] high [%[[N]], 2]
// CHECK-NEXT:    q.pad %arg0 mode wrap low [1, 0] high [%[[N]], 0]
func.func @run_time_sizes(%x: tensor<?x8xf32>, %sizes: tensor<2x2xi32>, %v: tensor<f32>) {
  %n = q.to_size %sizes, 3 : tensor<2x2xi32>
  %0 = q.iota [%n] : tensor<?xi64>
  %1 = q.sort %x [5] : tensor<?x8xf32> -> tensor<?x5xi64>
  %2 = q.sort descending %x [%n] : tensor<?x8xf32> -> tensor<?x?xi64>
  %3 = q.gather %x, %1 {axis = 1, batched} : (tensor<?x8xf32>, tensor<?x5xi64>) -> tensor<?x5xf32>
  %4 = q.pad %x, %v low [0, %n] high [%n, 2] : tensor<?x8xf32> -> tensor<?x?xf32>
  %5 = q.pad %x mode wrap low [1, 0] high [%n, 0] : tensor<?x8xf32> -> tensor<?x8xf32>
  return
}

// CHECK-LABEL: func @resource(
// CHECK:         q.constant dense_resource<weights> : tensor<2xi8>
// CHECK:         weights: "0x010000000102"
func.func @resource() {
  %0 = q.constant dense_resource<weights> : tensor<2xi8>
  return
}

{-# dialect_resources: { builtin: { weights: "0x010000000102" } } #-}
