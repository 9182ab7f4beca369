// RUN: split-file %s %t
// DEFINE: %{verify} = q-run --emulate --verify
// RUN: %{verify} --target=gfx1100 %t/identity.mlir
// RUN: %{verify} --target=gfx90a %t/nothing.mlir
// RUN: %{verify} --target=gfx1030 %t/empty-parts.mlir
// RUN: %{verify} --target=gfx950 %t/aliases.mlir
// RUN: %{verify} --target=gfx1201 %t/shared-nibbles.mlir
// RUN: %{verify} --target=gfx942 %t/long-windows.mlir
// RUN: %{verify} --target=gfx950 %t/infinities.mlir
// RUN: %{verify} --target=gfx942 %t/constant.mlir

//--- constant.mlir
// No kernel runs, and there is no arena.
func.func @main() -> tensor<3xf32> {
  %c = q.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  return %c : tensor<3xf32>
}

//--- identity.mlir
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}

//--- nothing.mlir
func.func @main(%x: tensor<0x3xf32>) -> tensor<0x3xf32> {
  %0 = q.elementwise neg %x : (tensor<0x3xf32>) -> tensor<0x3xf32>
  return %0 : tensor<0x3xf32>
}

//--- empty-parts.mlir
func.func @main(%x: tensor<0x64xf32>, %y: tensor<3x0xf32>, %z: tensor<3x4xf32>)
    -> (tensor<0xf32>, tensor<3xf32>, tensor<3x4xf32>, tensor<0x2xi64>, tensor<3x0xi64>, tensor<64xf32>) {
  %0 = q.reduce sum %x [1] : tensor<0x64xf32> -> tensor<0xf32>
  %1 = q.reduce max %y [1] : tensor<3x0xf32> -> tensor<3xf32>
  %2 = q.concat %y, %z, %y {axis = 1} : (tensor<3x0xf32>, tensor<3x4xf32>, tensor<3x0xf32>) -> tensor<3x4xf32>
  %3 = q.sort %x [2] : tensor<0x64xf32> -> tensor<0x2xi64>
  %4 = q.sort %z [0] : tensor<3x4xf32> -> tensor<3x0xi64>
  %5 = q.reduce sum %x [0] : tensor<0x64xf32> -> tensor<64xf32>
  return %0, %1, %2, %3, %4, %5
      : tensor<0xf32>, tensor<3xf32>, tensor<3x4xf32>, tensor<0x2xi64>, tensor<3x0xi64>, tensor<64xf32>
}

//--- aliases.mlir
// One buffer is several arguments of a kernel.
func.func @main(%x: tensor<20x20xi8>, %b: tensor<5x64xi1>) -> (tensor<20x20xi32>, tensor<20x20xi32>, tensor<10x64xi1>, tensor<5x64xi8>) {
  %0 = q.matmul %x, %x : (tensor<20x20xi8>, tensor<20x20xi8>) -> tensor<20x20xi32>
  %t = q.transpose %x [1, 0] : tensor<20x20xi8> -> tensor<20x20xi8>
  %1 = q.matmul %t, %t : (tensor<20x20xi8>, tensor<20x20xi8>) -> tensor<20x20xi32>
  %2 = q.elementwise add %1, %0 : (tensor<20x20xi32>, tensor<20x20xi32>) -> tensor<20x20xi32>
  %3 = q.concat %b, %b {axis = 0} : (tensor<5x64xi1>, tensor<5x64xi1>) -> tensor<10x64xi1>
  %4 = q.cast %b : tensor<5x64xi1> -> tensor<5x64xi8>
  return %0, %2, %3, %4 : tensor<20x20xi32>, tensor<20x20xi32>, tensor<10x64xi1>, tensor<5x64xi8>
}

//--- shared-nibbles.mlir
// Packed codes have other users, or are known only at run time.
func.func @main(%x: tensor<1x64xf32>, %y: tensor<20x64xf32>, %codes: tensor<64x4xi4>)
    -> (tensor<1x4xf32>, tensor<20x4xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<64x4xf32>) {
  %c = q.constant dense<-3> : tensor<64x4xi4>
  %s = q.constant dense<0.3> : tensor<f32>
  %z = q.constant dense<2> : tensor<i4>
  %w = q.dequantize %c, %s, %z : (tensor<64x4xi4>, tensor<f32>, tensor<i4>) -> tensor<64x4xf32>
  %v = q.dequantize %codes, %s, %z : (tensor<64x4xi4>, tensor<f32>, tensor<i4>) -> tensor<64x4xf32>
  %0 = q.matmul %x, %w : (tensor<1x64xf32>, tensor<64x4xf32>) -> tensor<1x4xf32>
  %1 = q.matmul %y, %w : (tensor<20x64xf32>, tensor<64x4xf32>) -> tensor<20x4xf32>
  %2 = q.matmul %x, %v : (tensor<1x64xf32>, tensor<64x4xf32>) -> tensor<1x4xf32>
  %t = q.transpose %codes [1, 0] : tensor<64x4xi4> -> tensor<4x64xi4>
  %u = q.dequantize %t, %s, %z : (tensor<4x64xi4>, tensor<f32>, tensor<i4>) -> tensor<4x64xf32>
  %ut = q.transpose %u [1, 0] : tensor<4x64xf32> -> tensor<64x4xf32>
  %3 = q.matmul %x, %ut : (tensor<1x64xf32>, tensor<64x4xf32>) -> tensor<1x4xf32>
  return %0, %1, %2, %3, %v : tensor<1x4xf32>, tensor<20x4xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<64x4xf32>
}

//--- long-windows.mlir
// Pools long enough to share among lanes, and a maximum that meets NaN.
func.func @main(%x: tensor<1x3x20x20xf32>, %u: tensor<2x1x300xui8>, %i: tensor<1x40xi64>)
    -> (tensor<1x3x2x2xf32>, tensor<2x1x3xui8>, tensor<1x3xf32>, tensor<1x40xi64>, tensor<1xi64>) {
  %0 = q.pool mean %x [20, 20] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 0, 1>}
      : tensor<1x3x20x20xf32> -> tensor<1x3x2x2xf32>
  %1 = q.pool max %u [298] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<2x1x300xui8> -> tensor<2x1x3xui8>
  %l = q.elementwise log %x : (tensor<1x3x20x20xf32>) -> tensor<1x3x20x20xf32>
  %2 = q.reduce max %l [2, 3] : tensor<1x3x20x20xf32> -> tensor<1x3xf32>
  %3 = q.sort %i [40] : tensor<1x40xi64> -> tensor<1x40xi64>
  %4 = q.reduce min %3 [1] : tensor<1x40xi64> -> tensor<1xi64>
  return %0, %1, %2, %3, %4 : tensor<1x3x2x2xf32>, tensor<2x1x3xui8>, tensor<1x3xf32>, tensor<1x40xi64>, tensor<1xi64>
}

//--- infinities.mlir
// What fills a tile beyond the matrix must not meet an infinity and give NaN.
func.func @main(%x: tensor<5x20xf32>, %w: tensor<20x7xf32>) -> (tensor<6x7xf32>, tensor<5x8xf32>) {
  %inf = q.constant dense<0x7F800000> : tensor<f32>
  %p = q.pad %x, %inf low [0, 0] high [1, 0] : tensor<5x20xf32> -> tensor<6x20xf32>
  %q = q.pad %w, %inf low [0, 0] high [0, 1] : tensor<20x7xf32> -> tensor<20x8xf32>
  %a = q.elementwise abs %w : (tensor<20x7xf32>) -> tensor<20x7xf32>
  %b = q.elementwise abs %x : (tensor<5x20xf32>) -> tensor<5x20xf32>
  %0 = q.matmul %p, %a : (tensor<6x20xf32>, tensor<20x7xf32>) -> tensor<6x7xf32>
  %1 = q.matmul %b, %q : (tensor<5x20xf32>, tensor<20x8xf32>) -> tensor<5x8xf32>
  return %0, %1 : tensor<6x7xf32>, tensor<5x8xf32>
}
