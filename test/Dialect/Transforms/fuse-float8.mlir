// RUN: q-opt %s --q-fuse-float8 --canonicalize | FileCheck %s

// RUN: q-run %s --verify --input-shape=5x2x3

// CHECK-LABEL: func @main(
// CHECK:         %[[PRODUCT:.+]] = q.matmul %arg0, %arg1 : (tensor<?x2x3xf8E4M3FN>, tensor<3x2xf8E4M3FN>)
// CHECK:         q.broadcast %{{.+}} [2] to
// CHECK:         q.elementwise mul %[[PRODUCT]],
// CHECK:         %[[X:.+]] = q.cast %arg0 : {{.+}} -> tensor<?x2x3xbf16>
// CHECK:         %[[W:.+]] = q.cast %arg2 : {{.+}} -> tensor<2x2x1xbf16>
// CHECK:         %[[CONV:.+]] = q.conv %[[X]], %[[W]]
// CHECK:         q.broadcast %{{.+}} [1] to
// CHECK:         q.elementwise mul %[[CONV]],
func.func @main(%x: tensor<?x2x3xf8E4M3FN>, %w: tensor<3x2xf8E4M3FN>, %other: tensor<2x2x1xf8E5M2>)
    -> (tensor<?x2x2xf32>, tensor<?x2x3xf32>) {
  %s = q.constant dense<0.3> : tensor<f32>
  %t = q.constant dense<[0.5, -7.0]> : tensor<2xf32>
  %xz = q.constant dense<0.0> : tensor<f8E4M3FN>
  %wz = q.constant dense<0.0> : tensor<2xf8E4M3FN>
  %oz = q.constant dense<0.0> : tensor<2xf8E5M2>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x2x3xf8E4M3FN>, tensor<f32>, tensor<f8E4M3FN>) -> tensor<?x2x3xf32>
  %1 = q.dequantize %w, %t, %wz {axis = 1} : (tensor<3x2xf8E4M3FN>, tensor<2xf32>, tensor<2xf8E4M3FN>) -> tensor<3x2xf32>
  %2 = q.matmul %0, %1 : (tensor<?x2x3xf32>, tensor<3x2xf32>) -> tensor<?x2x2xf32>
  %3 = q.dequantize %other, %t, %oz {axis = 0} : (tensor<2x2x1xf8E5M2>, tensor<2xf32>, tensor<2xf8E5M2>) -> tensor<2x2x1xf32>
  %4 = q.conv %0, %3 {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x3xf32>, tensor<2x2x1xf32>) -> tensor<?x2x3xf32>
  return %2, %4 : tensor<?x2x2xf32>, tensor<?x2x3xf32>
}

// Scales along the depth, scales of the input's rows, a tiny scale, an unknown one, and plain floats.
// CHECK-LABEL:   func private @near_misses(
// CHECK-COUNT-5:   q.matmul {{.+}} : (tensor<2x2xf32>, tensor<2x2xf32>)
func.func private @near_misses(%x: tensor<2x2xf8E5M2>, %unknown: tensor<f32>, %plain: tensor<2x2xf32>)
    -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %s = q.constant dense<0.3> : tensor<f32>
  %tiny = q.constant dense<1.0e-30> : tensor<f32>
  %t = q.constant dense<[0.5, -7.0]> : tensor<2xf32>
  %z = q.constant dense<0.0> : tensor<f8E5M2>
  %tz = q.constant dense<0.0> : tensor<2xf8E5M2>
  %a = q.dequantize %x, %s, %z : (tensor<2x2xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<2x2xf32>
  %b = q.dequantize %x, %t, %tz {axis = 0} : (tensor<2x2xf8E5M2>, tensor<2xf32>, tensor<2xf8E5M2>) -> tensor<2x2xf32>
  %c = q.dequantize %x, %tiny, %z : (tensor<2x2xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<2x2xf32>
  %d = q.dequantize %x, %unknown, %z : (tensor<2x2xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<2x2xf32>
  %0 = q.matmul %a, %b : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = q.matmul %b, %a : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = q.matmul %a, %c : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = q.matmul %d, %a : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %4 = q.matmul %plain, %a : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0, %1, %2, %3, %4 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
