// A convolution followed by each operation that a layout or a sign can cross.
func.func @main(%x: tensor<?x3x?x5xf32>, %w: tensor<3x3x2x2xi8>, %indices: tensor<4xi64>)
    -> (tensor<?x3x?x2xf32>, tensor<?x4x?x4xi8>, tensor<?x3x6xi8>, tensor<3x?xf32>,
        tensor<?x3x?x5xi8>, tensor<?x3x?x6xi32>, tensor<4x?x?x4xi8>, tensor<?x3x?x2xf32>) {
  %zi = q.constant dense<-3> : tensor<i8>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %n = q.dim %x, 0 : tensor<?x3x?x5xf32>
  %fine = q.constant dense<0.01> : tensor<f32>
  %finer = q.constant dense<[0.001, 0.002, 0.004]> : tensor<3xf32>
  %0 = q.quantize %x, %fine, %zi
      : (tensor<?x3x?x5xf32>, tensor<f32>, tensor<i8>) -> tensor<?x3x?x5xi8>
  %1 = q.conv %0 minus %zi : tensor<i8>, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 0, 2>}
      : (tensor<?x3x?x5xi8>, tensor<3x3x2x2xi8>) -> tensor<?x3x?x6xi32>
  %2 = q.requantize %1, %finer, %zi3 {axis = 1}
      : (tensor<?x3x?x6xi32>, tensor<3xf32>, tensor<3xi8>) -> tensor<?x3x?x6xi8>
  %h = q.dim %2, 2 : tensor<?x3x?x6xi8>
  %floor = q.constant dense<-20> : tensor<i8>
  %3 = q.broadcast %floor [] to [%n, 3, %h, 6] : tensor<i8> -> tensor<?x3x?x6xi8>
  %4 = q.elementwise max %2, %3 : (tensor<?x3x?x6xi8>, tensor<?x3x?x6xi8>) -> tensor<?x3x?x6xi8>
  %5 = q.pad %4, %zi low [0, 1, 2, 0] high [0, 0, 1, 3] : tensor<?x3x?x6xi8> -> tensor<?x4x?x9xi8>
  %6 = q.pool max %5 [2, 3] {strides = array<i64: 1, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 2, 0, 0, 1>}
      : tensor<?x4x?x9xi8> -> tensor<?x4x?x4xi8>
  %7 = q.concat %6, %6 {axis = 1} : (tensor<?x4x?x4xi8>, tensor<?x4x?x4xi8>) -> tensor<?x8x?x4xi8>
  %8 = q.slice %7 [0, 7, 1, 0] [%n, 3, %h, 2] [1, -2, 1, 3]
      : tensor<?x8x?x4xi8> -> tensor<?x3x?x2xi8>
  %9 = q.dequantize %8, %s3, %zi3 {axis = 1}
      : (tensor<?x3x?x2xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<?x3x?x2xf32>
  %10 = q.gather %7, %indices {axis = 1} : (tensor<?x8x?x4xi8>, tensor<4xi64>) -> tensor<?x4x?x4xi8>
  %11 = q.reduce sum %4 [2] : tensor<?x3x?x6xi8> -> tensor<?x3x6xi8>
  %12 = q.reduce max %9 [0, 3] : tensor<?x3x?x2xf32> -> tensor<3x?xf32>
  %13 = q.pool sum %4 [1, 2] {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : tensor<?x3x?x6xi8> -> tensor<?x3x?x5xi8>
  %14 = q.cast %4 : tensor<?x3x?x6xi8> -> tensor<?x3x?x6xi32>
  %15 = q.transpose %6 [3, 0, 2, 1] : tensor<?x4x?x4xi8> -> tensor<4x?x?x4xi8>
  %16 = q.softmax %9 [1] : tensor<?x3x?x2xf32> -> tensor<?x3x?x2xf32>
  return %9, %10, %11, %12, %13, %14, %15, %16
      : tensor<?x3x?x2xf32>, tensor<?x4x?x4xi8>, tensor<?x3x6xi8>, tensor<3x?xf32>,
        tensor<?x3x?x5xi8>, tensor<?x3x?x6xi32>, tensor<4x?x?x4xi8>, tensor<?x3x?x2xf32>
}
