// RUN: split-file %s %t
// RUN: %{run-everywhere} %t/corners.mlir --optimize=false
// RUN: %{run-everywhere} %t/per-axis.mlir --optimize=false --input-shape=3x5x19
// RUN: %{run-everywhere} %t/blocks.mlir --optimize=false --input-shape=3x37 --input-shape=3x8 --input-shape=3x8
// RUN: %{run-everywhere} %t/residual.mlir --input-shape=3x20x7x5

//--- corners.mlir
// Adding a product with zero keeps the listed values from being folded.
func.func @main(%noise: tensor<19xf32>) -> (tensor<19xi8>, tensor<19xui8>, tensor<19xf32>) {
  %listed = q.constant dense<[0.05, 0.15, 0.25, 0.35, -0.05, -0.15, -0.25, 12.65, 12.75, -12.85,
                              25.55, 1.0e10, -1.0e10, 1.0e38, 0x7F800000, 0xFF800000, 0x7FC00000,
                              0.0, -0.0]> : tensor<19xf32>
  %zeros = q.constant dense<0.0> : tensor<19xf32>
  %none = q.elementwise mul %noise, %zeros : (tensor<19xf32>, tensor<19xf32>) -> tensor<19xf32>
  %x = q.elementwise add %listed, %none : (tensor<19xf32>, tensor<19xf32>) -> tensor<19xf32>
  %s = q.constant dense<0.1> : tensor<f32>
  %odd = q.constant dense<-3> : tensor<i8>
  %high = q.constant dense<201> : tensor<ui8>
  %a = q.quantize %x, %s, %odd : (tensor<19xf32>, tensor<f32>, tensor<i8>) -> tensor<19xi8>
  %b = q.quantize %x, %s, %high : (tensor<19xf32>, tensor<f32>, tensor<ui8>) -> tensor<19xui8>
  %c = q.quantize %x, %s, %odd : (tensor<19xf32>, tensor<f32>, tensor<i8>) -> tensor<19xi8>
  %d = q.dequantize %c, %s, %odd : (tensor<19xi8>, tensor<f32>, tensor<i8>) -> tensor<19xf32>
  return %a, %b, %d : tensor<19xi8>, tensor<19xui8>, tensor<19xf32>
}

//--- per-axis.mlir
func.func @main(%x: tensor<?x5x19xf32>, %bytes: tensor<5x19xui8>, %sums: tensor<5x19xi32>,
                %s: tensor<5xf32>, %z: tensor<5xi8>, %t: tensor<19xf32>, %u: tensor<19xui8>)
    -> (tensor<?x5x19xi8>, tensor<?x5x19xf32>, tensor<5x19xf32>, tensor<5x19xf32>, tensor<5x19xui8>) {
  %0 = q.quantize %x, %s, %z {axis = 1} : (tensor<?x5x19xf32>, tensor<5xf32>, tensor<5xi8>) -> tensor<?x5x19xi8>
  %stored = q.quantize %x, %t, %u {axis = 2} : (tensor<?x5x19xf32>, tensor<19xf32>, tensor<19xui8>) -> tensor<?x5x19xui8>
  %1 = q.dequantize %stored, %t, %u {axis = 2} : (tensor<?x5x19xui8>, tensor<19xf32>, tensor<19xui8>) -> tensor<?x5x19xf32>
  %2 = q.dequantize %bytes, %t, %u {axis = 1} : (tensor<5x19xui8>, tensor<19xf32>, tensor<19xui8>) -> tensor<5x19xf32>
  %far = q.constant dense<[-2147483648, 2147483647, 0, 1, -1]> : tensor<5xi32>
  %3 = q.dequantize %sums, %s, %far {axis = 0} : (tensor<5x19xi32>, tensor<5xf32>, tensor<5xi32>) -> tensor<5x19xf32>
  %4 = q.requantize %sums, %t, %u {axis = 1} : (tensor<5x19xi32>, tensor<19xf32>, tensor<19xui8>) -> tensor<5x19xui8>
  return %0, %1, %2, %3, %4 : tensor<?x5x19xi8>, tensor<?x5x19xf32>, tensor<5x19xf32>, tensor<5x19xf32>, tensor<5x19xui8>
}

//--- residual.mlir
// The whole tail of a residual block, in the tile's kernel.
func.func @main(%x: tensor<?x20x7x5xi8>, %w: tensor<20x20x3x3xi8>, %bias: tensor<20xi32>) -> tensor<?x20x7x5xi8> {
  %zx = q.constant dense<5> : tensor<i8>
  %zy = q.constant dense<-7> : tensor<i8>
  %m = q.constant dense<0.0011> : tensor<f32>
  %s = q.constant dense<0.031> : tensor<f32>
  %t = q.constant dense<0.047> : tensor<f32>
  %n = q.dim %x, 0 : tensor<?x20x7x5xi8>
  %0 = q.conv %x minus %zx : tensor<i8>, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x20x7x5xi8>, tensor<20x20x3x3xi8>) -> tensor<?x20x7x5xi32>
  %1 = q.broadcast %bias [1] to [%n, 20, 7, 5] : tensor<20xi32> -> tensor<?x20x7x5xi32>
  %2 = q.elementwise add %0, %1 : (tensor<?x20x7x5xi32>, tensor<?x20x7x5xi32>) -> tensor<?x20x7x5xi32>
  %3 = q.requantize %2, %m, %zy : (tensor<?x20x7x5xi32>, tensor<f32>, tensor<i8>) -> tensor<?x20x7x5xi8>
  %4 = q.dequantize %3, %t, %zy : (tensor<?x20x7x5xi8>, tensor<f32>, tensor<i8>) -> tensor<?x20x7x5xf32>
  %5 = q.dequantize %x, %s, %zx : (tensor<?x20x7x5xi8>, tensor<f32>, tensor<i8>) -> tensor<?x20x7x5xf32>
  %6 = q.elementwise add %4, %5 : (tensor<?x20x7x5xf32>, tensor<?x20x7x5xf32>) -> tensor<?x20x7x5xf32>
  %7 = q.quantize %6, %t, %zx : (tensor<?x20x7x5xf32>, tensor<f32>, tensor<i8>) -> tensor<?x20x7x5xi8>
  return %7 : tensor<?x20x7x5xi8>
}

//--- blocks.mlir
func.func @main(%x: tensor<?x?xf32>, %s: tensor<?x?xf32>, %z: tensor<?x?xui16>, %w: tensor<7x19xi16>,
                %t: tensor<3x19xf32>, %u: tensor<3x19xi16>) -> (tensor<?x?xui16>, tensor<7x19xf32>) {
  %0 = q.quantize %x, %s, %z {axis = 1, block_size = 5} : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xui16>) -> tensor<?x?xui16>
  %1 = q.dequantize %w, %t, %u {axis = 0, block_size = 3} : (tensor<7x19xi16>, tensor<3x19xf32>, tensor<3x19xi16>) -> tensor<7x19xf32>
  return %0, %1 : tensor<?x?xui16>, tensor<7x19xf32>
}
