// RUN: split-file %s %t
// RUN: %{run-everywhere} %t/pads.mlir --input-shape=2x3x6x5
// RUN: %{run-everywhere} %t/indices.mlir --input-shape=3x19
// RUN: %{run-everywhere} %t/layers.mlir --input-shape=5x70

// Operations that share a kernel, or a layout, with their neighbours.

//--- pads.mlir
func.func @main(%x: tensor<?x3x?x5xi8>, %w: tensor<4x3x2x2xi8>, %z: tensor<i8>) -> (tensor<?x4x?x?xi32>, tensor<?x4x?x?xi32>) {
  %n = q.dim %x, 0 : tensor<?x3x?x5xi8>
  %h = q.dim %x, 2 : tensor<?x3x?x5xi8>
  %0 = q.pad %x, %z low [0, 0, %n, 1] high [0, 0, 0, %h] : tensor<?x3x?x5xi8> -> tensor<?x3x?x?xi8>
  %1 = q.conv %0 minus %z : tensor<i8>, %w {strides = array<i64: 1, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 0, 1>}
      : (tensor<?x3x?x?xi8>, tensor<4x3x2x2xi8>) -> tensor<?x4x?x?xi32>
  %2 = q.pad %1 mode reflect low [%h, 0, 1, %n] high [0, 0, %h, 2] : tensor<?x4x?x?xi32> -> tensor<?x4x?x?xi32>
  %3 = q.pool max %2 [2, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x4x?x?xi32> -> tensor<?x4x?x?xi32>
  return %1, %3 : tensor<?x4x?x?xi32>, tensor<?x4x?x?xi32>
}

//--- indices.mlir
func.func @main(%x: tensor<?x19xui4>) -> (tensor<4x?xbf16>, tensor<?x19xui4>, tensor<?xf16>, tensor<19x?xi64>) {
  %n = q.dim %x, 0 : tensor<?x19xui4>
  %s = q.constant dense<-0.3> : tensor<f32>
  %z = q.constant dense<5> : tensor<ui4>
  %real = q.dequantize %x, %s, %z : (tensor<?x19xui4>, tensor<f32>, tensor<ui4>) -> tensor<?x19xbf16>
  %top = q.sort descending %real [4] : tensor<?x19xbf16> -> tensor<?x4xi64>
  %best = q.gather %real, %top {axis = 1, batched} : (tensor<?x19xbf16>, tensor<?x4xi64>) -> tensor<?x4xbf16>
  %0 = q.transpose %best [1, 0] : tensor<?x4xbf16> -> tensor<4x?xbf16>
  %count = q.iota [%n] : tensor<?xi64>
  %backwards = q.slice %top [0, 3] [%n, 1] [1, -1] : tensor<?x4xi64> -> tensor<?x1xi64>
  %last = q.reshape %backwards [%n] : tensor<?x1xi64> -> tensor<?xi64>
  %sum = q.elementwise add %count, %last : (tensor<?xi64>, tensor<?xi64>) -> tensor<?xi64>
  %rows = q.broadcast %sum [0] to [%n, 19] : tensor<?xi64> -> tensor<?x19xi64>
  %1 = q.gather %x, %rows {axis = 1, batched} : (tensor<?x19xui4>, tensor<?x19xi64>) -> tensor<?x19xui4>
  %2 = q.cast %count : tensor<?xi64> -> tensor<?xf16>
  %columns = q.transpose %real [1, 0] : tensor<?x19xbf16> -> tensor<19x?xbf16>
  %3 = q.sort %columns [%n] : tensor<19x?xbf16> -> tensor<19x?xi64>
  return %0, %1, %2, %3 : tensor<4x?xbf16>, tensor<?x19xui4>, tensor<?xf16>, tensor<19x?xi64>
}

//--- layers.mlir
// Scales are powers of two, so fusing rounds nothing elsewhere.
func.func @main(%x: tensor<?x70xui4>, %w: tensor<70x21xi2>, %v: tensor<21x9xf4E2M1FN>, %u: tensor<21x9xi4>)
    -> (tensor<?x21xi4>, tensor<?x9xf8E4M3FN>, tensor<?x9xui2>) {
  %s = q.constant dense<0.25> : tensor<f32>
  %t = q.constant dense<2.0> : tensor<f32>
  %e = q.constant dense<0.5> : tensor<3x9xf8E8M0FNU>
  %xz = q.constant dense<7> : tensor<ui4>
  %wz = q.constant dense<-1> : tensor<i2>
  %yz = q.constant dense<-3> : tensor<i4>
  %vz = q.constant dense<0.0> : tensor<3x9xf4E2M1FN>
  %fz = q.constant dense<0.0> : tensor<f8E4M3FN>
  %rz = q.constant dense<1> : tensor<ui2>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x70xui4>, tensor<f32>, tensor<ui4>) -> tensor<?x70xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<70x21xi2>, tensor<f32>, tensor<i2>) -> tensor<70x21xf32>
  %2 = q.matmul %0, %1 : (tensor<?x70xf32>, tensor<70x21xf32>) -> tensor<?x21xf32>
  %3 = q.quantize %2, %s, %yz : (tensor<?x21xf32>, tensor<f32>, tensor<i4>) -> tensor<?x21xi4>
  %4 = q.dequantize %3, %s, %yz : (tensor<?x21xi4>, tensor<f32>, tensor<i4>) -> tensor<?x21xbf16>
  %5 = q.dequantize %v, %e, %vz {axis = 0, block_size = 8}
      : (tensor<21x9xf4E2M1FN>, tensor<3x9xf8E8M0FNU>, tensor<3x9xf4E2M1FN>) -> tensor<21x9xbf16>
  %6 = q.matmul %4, %5 : (tensor<?x21xbf16>, tensor<21x9xbf16>) -> tensor<?x9xf32>
  %7 = q.quantize %6, %s, %fz {saturate} : (tensor<?x9xf32>, tensor<f32>, tensor<f8E4M3FN>) -> tensor<?x9xf8E4M3FN>
  %8 = q.dequantize %u, %s, %yz : (tensor<21x9xi4>, tensor<f32>, tensor<i4>) -> tensor<21x9xbf16>
  %9 = q.matmul %4, %8 : (tensor<?x21xbf16>, tensor<21x9xbf16>) -> tensor<?x9xf32>
  %10 = q.quantize %9, %t, %rz : (tensor<?x9xf32>, tensor<f32>, tensor<ui2>) -> tensor<?x9xui2>
  return %3, %7, %10 : tensor<?x21xi4>, tensor<?x9xf8E4M3FN>, tensor<?x9xui2>
}
