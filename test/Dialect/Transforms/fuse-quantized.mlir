// RUN: q-opt %s --q-fuse-quantized | FileCheck %s

// CHECK-LABEL: func @matmul(
// CHECK:         %[[SCALE:.+]] = q.constant dense<1.250000e-01>
// CHECK:         %[[SUMS:.+]] = q.matmul %arg0 minus %arg2 : tensor<ui8>, %arg1 minus %arg3 : {{.+}} -> tensor<?x3xi32>
// CHECK-NEXT:    q.dequantize %[[SUMS]], %[[SCALE]]
func.func @matmul(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %a: tensor<ui8>, %b: tensor<i8>)
    -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %t = q.constant dense<0.25> : tensor<f32>
  %0 = q.dequantize %x, %s, %a : (tensor<?x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4xf32>
  %1 = q.dequantize %w, %t, %b : (tensor<4x3xi8>, tensor<f32>, tensor<i8>) -> tensor<4x3xf32>
  %2 = q.matmul %0, %1 : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @conv_per_filter(
// CHECK:         %[[SCALE:.+]] = q.constant dense<[2.500000e-01, 1.250000e-01, 1.000000e+00]>
// CHECK:         %[[SUMS:.+]] = q.conv {{.+}} -> tensor<?x3x?xi32>
// CHECK-NEXT:    q.dequantize %[[SUMS]], %[[SCALE]], {{.+}} {axis = 1 : i64}
func.func @conv_per_filter(%x: tensor<?x2x?xi8>, %w: tensor<3x2x1xi8>) -> tensor<?x3x?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %0 = q.dequantize %x, %s, %zi : (tensor<?x2x?xi8>, tensor<f32>, tensor<i8>) -> tensor<?x2x?xf32>
  %1 = q.dequantize %w, %s3, %zi3 {axis = 0}
      : (tensor<3x2x1xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x2x1xf32>
  %2 = q.conv %0, %1 {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x?xf32>, tensor<3x2x1xf32>) -> tensor<?x3x?xf32>
  return %2 : tensor<?x3x?xf32>
}

// CHECK-LABEL: func @float_input(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @float_input(%x: tensor<3x3xf32>, %w: tensor<3x3xi8>) -> tensor<3x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.dequantize %w, %s, %zi : (tensor<3x3xi8>, tensor<f32>, tensor<i8>) -> tensor<3x3xf32>
  %1 = q.matmul %x, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: func @wide_factor(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @wide_factor(%x: tensor<3x3xi32>) -> tensor<3x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %0 = q.dequantize %x, %s, %z32 : (tensor<3x3xi32>, tensor<f32>, tensor<i32>) -> tensor<3x3xf32>
  %1 = q.matmul %0, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: func @input_scale_varies(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @input_scale_varies(%x: tensor<3x3xi8>) -> tensor<3x3xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %0 = q.dequantize %x, %s3, %zi3 {axis = 1}
      : (tensor<3x3xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x3xf32>
  %1 = q.matmul %0, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: func @weight_scale_varies_within_a_sum(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @weight_scale_varies_within_a_sum(%x: tensor<3x3xi8>) -> tensor<3x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %0 = q.dequantize %x, %s, %zi : (tensor<3x3xi8>, tensor<f32>, tensor<i8>) -> tensor<3x3xf32>
  %1 = q.dequantize %x, %s3, %zi3 {axis = 0}
      : (tensor<3x3xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x3xf32>
  %2 = q.matmul %0, %1 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %2 : tensor<3x3xf32>
}

// CHECK-LABEL: func @unknown_scale(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @unknown_scale(%x: tensor<3x3xi8>, %scale: tensor<f32>) -> tensor<3x3xf32> {
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.dequantize %x, %scale, %zi : (tensor<3x3xi8>, tensor<f32>, tensor<i8>) -> tensor<3x3xf32>
  %1 = q.matmul %0, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: func @scales_underflow(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @scales_underflow(%x: tensor<3x3xi8>) -> tensor<3x3xf32> {
  %zi = q.constant dense<-3> : tensor<i8>
  %tiny = q.constant dense<1.0e-20> : tensor<f32>
  %0 = q.dequantize %x, %tiny, %zi : (tensor<3x3xi8>, tensor<f32>, tensor<i8>) -> tensor<3x3xf32>
  %1 = q.matmul %0, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: func @unknown_depth(
// CHECK:         q.dequantize {{.+}} -> tensor<?x?xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<?x?xf32>
// CHECK-NEXT:    return
func.func @unknown_depth(%x: tensor<?x?xi8>) -> tensor<?x?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.dequantize %x, %s, %zi : (tensor<?x?xi8>, tensor<f32>, tensor<i8>) -> tensor<?x?xf32>
  %1 = q.matmul %0, %0 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// 131071 * 128 * 128 is the last such product below 2^31.
// CHECK-LABEL: func @deepest_sum(
// CHECK:         q.matmul {{.+}} -> tensor<?x1xi32>
func.func @deepest_sum(%x: tensor<?x131071xi8>, %w: tensor<?x1xi8>) -> tensor<?x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.dequantize %x, %s, %z0
      : (tensor<?x131071xi8>, tensor<f32>, tensor<i8>) -> tensor<?x131071xf32>
  %1 = q.dequantize %w, %s, %z0 : (tensor<?x1xi8>, tensor<f32>, tensor<i8>) -> tensor<?x1xf32>
  %2 = q.matmul %0, %1 : (tensor<?x131071xf32>, tensor<?x1xf32>) -> tensor<?x1xf32>
  return %2 : tensor<?x1xf32>
}

// CHECK-LABEL: func @sum_may_overflow(
// CHECK:         q.dequantize {{.+}} -> tensor<?x131072xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<?x1xf32>
// CHECK-NEXT:    q.matmul {{.+}} -> tensor<?x1xf32>
// CHECK-NEXT:    return
func.func @sum_may_overflow(%x: tensor<?x131072xi8>, %w: tensor<?x1xi8>) -> tensor<?x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.dequantize %x, %s, %z0
      : (tensor<?x131072xi8>, tensor<f32>, tensor<i8>) -> tensor<?x131072xf32>
  %1 = q.dequantize %w, %s, %z0 : (tensor<?x1xi8>, tensor<f32>, tensor<i8>) -> tensor<?x1xf32>
  %2 = q.matmul %0, %1 : (tensor<?x131072xf32>, tensor<?x1xf32>) -> tensor<?x1xf32>
  return %2 : tensor<?x1xf32>
}

// 33,026 products of 255 and 255 exceed an int32, on whichever side of the zero point they lie.
// CHECK-LABEL: func @sum_above_the_zero_points_may_overflow(
// CHECK:         q.matmul {{.+}} -> tensor<1x1xf32>
func.func @sum_above_the_zero_points_may_overflow(%x: tensor<1x33026xui8>, %w: tensor<33026x1xui8>) -> tensor<1x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<0> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<1x33026xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x33026xf32>
  %1 = q.dequantize %w, %s, %z : (tensor<33026x1xui8>, tensor<f32>, tensor<ui8>) -> tensor<33026x1xf32>
  %2 = q.matmul %0, %1 : (tensor<1x33026xf32>, tensor<33026x1xf32>) -> tensor<1x1xf32>
  return %2 : tensor<1x1xf32>
}

// CHECK-LABEL: func @bias_joins_the_sum(
// CHECK:         %[[SUMS:.+]] = q.matmul
// CHECK-NEXT:    %[[BIAS:.+]] = q.broadcast {{.+}} -> tensor<?x3xi32>
// CHECK-NEXT:    %[[TOTAL:.+]] = q.elementwise add %[[SUMS]], %[[BIAS]]
// CHECK-NEXT:    q.dequantize %[[TOTAL]]
func.func @bias_joins_the_sum(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %n: index)
    -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %bias = q.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %3 = q.dequantize %bias, %s, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [1] to [%n, 3] : tensor<3xf32> -> tensor<?x3xf32>
  %5 = q.elementwise add %2, %4 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %5 : tensor<?x3xf32>
}

// CHECK-LABEL: func @bias_comes_first(
// CHECK:         q.elementwise add {{.+}} -> tensor<?x3xi32>
func.func @bias_comes_first(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %n: index)
    -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %bias = q.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %3 = q.dequantize %bias, %s, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [1] to [%n, 3] : tensor<3xf32> -> tensor<?x3xf32>
  %5 = q.elementwise add %4, %2 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %5 : tensor<?x3xf32>
}

// CHECK-LABEL: func @bias_of_its_own_scale(
// CHECK:         q.matmul {{.+}} -> tensor<?x3xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    return
func.func @bias_of_its_own_scale(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %n: index)
    -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %t = q.constant dense<0.25> : tensor<f32>
  %bias = q.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %3 = q.dequantize %bias, %t, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [1] to [%n, 3] : tensor<3xf32> -> tensor<?x3xf32>
  %5 = q.elementwise add %2, %4 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %5 : tensor<?x3xf32>
}

// CHECK-LABEL: func @bias_with_zero_point(
// CHECK:         q.matmul {{.+}} -> tensor<?x3xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    return
func.func @bias_with_zero_point(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %n: index)
    -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %one32 = q.constant dense<1> : tensor<i32>
  %bias = q.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %3 = q.dequantize %bias, %s, %one32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [1] to [%n, 3] : tensor<3xf32> -> tensor<?x3xf32>
  %5 = q.elementwise add %2, %4 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %5 : tensor<?x3xf32>
}

// CHECK-LABEL: func @bias_per_row(
// CHECK:         q.matmul {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    return
func.func @bias_per_row(%x: tensor<3x4xui8>, %w: tensor<4x3xi8>) -> tensor<3x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %bias = q.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<3x4xui8>, tensor<4x3xi8>) -> tensor<3x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<3x3xi32>, tensor<f32>, tensor<i32>) -> tensor<3x3xf32>
  %3 = q.dequantize %bias, %s, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [0] to [3, 3] : tensor<3xf32> -> tensor<3x3xf32>
  %5 = q.elementwise add %2, %4 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %5 : tensor<3x3xf32>
}

// CHECK-LABEL: func @bias_may_overflow(
// CHECK:         q.matmul {{.+}} -> tensor<?x3xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    return
func.func @bias_may_overflow(%x: tensor<?x4xui8>, %w: tensor<4x3xi8>, %n: index)
    -> tensor<?x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %bias = q.constant dense<[1, 2, 2147483000]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<?x4xui8>, tensor<4x3xi8>) -> tensor<?x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<?x3xi32>, tensor<f32>, tensor<i32>) -> tensor<?x3xf32>
  %3 = q.dequantize %bias, %s, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [1] to [%n, 3] : tensor<3xf32> -> tensor<?x3xf32>
  %5 = q.elementwise add %2, %4 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %5 : tensor<?x3xf32>
}

// CHECK-LABEL: func @negative_bias_may_overflow(
// CHECK:         q.elementwise add {{.+}} -> tensor<1x3xf32>
func.func @negative_bias_may_overflow(%x: tensor<1x4xui8>, %w: tensor<4x3xi8>) -> tensor<1x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %bias = q.constant dense<[1, 2, -2147483000]> : tensor<3xi32>
  %1 = q.matmul %x, %w : (tensor<1x4xui8>, tensor<4x3xi8>) -> tensor<1x3xi32>
  %2 = q.dequantize %1, %s, %z32 : (tensor<1x3xi32>, tensor<f32>, tensor<i32>) -> tensor<1x3xf32>
  %3 = q.dequantize %bias, %s, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %4 = q.broadcast %3 [1] to [1, 3] : tensor<3xf32> -> tensor<1x3xf32>
  %5 = q.elementwise add %2, %4 : (tensor<1x3xf32>, tensor<1x3xf32>) -> tensor<1x3xf32>
  return %5 : tensor<1x3xf32>
}

// CHECK-LABEL: func @dead_channel_has_room(
// CHECK:         q.elementwise add {{.+}} -> tensor<1x2xi32>
func.func @dead_channel_has_room(%x: tensor<1x2xi8>) -> tensor<1x2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %w = q.constant dense<[[127, 0], [127, 1]]> : tensor<2x2xi8>
  %bias = q.constant dense<[5, 2147483519]> : tensor<2xi32>
  %0 = q.matmul %x, %w : (tensor<1x2xi8>, tensor<2x2xi8>) -> tensor<1x2xi32>
  %1 = q.dequantize %0, %s, %z32 : (tensor<1x2xi32>, tensor<f32>, tensor<i32>) -> tensor<1x2xf32>
  %2 = q.dequantize %bias, %s, %z32 : (tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %3 = q.broadcast %2 [1] to [1, 2] : tensor<2xf32> -> tensor<1x2xf32>
  %4 = q.elementwise add %1, %3 : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return %4 : tensor<1x2xf32>
}

// CHECK-LABEL: func @dead_channel_lacks_room(
// CHECK:         q.matmul {{.+}} -> tensor<1x2xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<1x2xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<2xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<1x2xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<1x2xf32>
// CHECK-NEXT:    return
func.func @dead_channel_lacks_room(%x: tensor<1x2xi8>) -> tensor<1x2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %w = q.constant dense<[[127, 0], [127, -1]]> : tensor<2x2xi8>
  %bias = q.constant dense<[5, 2147483520]> : tensor<2xi32>
  %0 = q.matmul %x, %w : (tensor<1x2xi8>, tensor<2x2xi8>) -> tensor<1x2xi32>
  %1 = q.dequantize %0, %s, %z32 : (tensor<1x2xi32>, tensor<f32>, tensor<i32>) -> tensor<1x2xf32>
  %2 = q.dequantize %bias, %s, %z32 : (tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %3 = q.broadcast %2 [1] to [1, 2] : tensor<2xf32> -> tensor<1x2xf32>
  %4 = q.elementwise add %1, %3 : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return %4 : tensor<1x2xf32>
}

// CHECK-LABEL: func @clamps_become_integers(
// CHECK:         %[[LOW:.+]] = q.elementwise max {{.+}} -> tensor<?xui8>
// CHECK:         %[[BOTH:.+]] = q.elementwise min %[[LOW]], {{.+}} -> tensor<?xui8>
// CHECK-NEXT:    return %[[BOTH]]
func.func @clamps_become_integers(%x: tensor<?xi8>, %n: index) -> tensor<?xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %zero = q.constant dense<0.0> : tensor<f32>
  %t = q.constant dense<0.25> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %six = q.constant dense<6.0> : tensor<f32>
  %0 = q.dequantize %x, %s, %zi : (tensor<?xi8>, tensor<f32>, tensor<i8>) -> tensor<?xf32>
  %1 = q.broadcast %zero [] to [%n] : tensor<f32> -> tensor<?xf32>
  %2 = q.elementwise max %0, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = q.broadcast %six [] to [%n] : tensor<f32> -> tensor<?xf32>
  %4 = q.elementwise min %2, %3 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %5 = q.quantize %4, %t, %z : (tensor<?xf32>, tensor<f32>, tensor<ui8>) -> tensor<?xui8>
  return %5 : tensor<?xui8>
}

// CHECK-LABEL: func @clamp_of_possible_nan(
// CHECK:         q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @clamp_of_possible_nan(%x: tensor<3xf32>) -> tensor<3xui8> {
  %zero = q.constant dense<0.0> : tensor<f32>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.broadcast %zero [] to [3] : tensor<f32> -> tensor<3xf32>
  %1 = q.elementwise max %x, %0 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %2 = q.quantize %1, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %2 : tensor<3xui8>
}

// CHECK-LABEL: func @clamp_to_nan(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @clamp_to_nan(%x: tensor<3xi8>) -> tensor<3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %z = q.constant dense<3> : tensor<ui8>
  %limit = q.constant dense<0x7FC00000> : tensor<f32>
  %0 = q.dequantize %x, %s, %zi : (tensor<3xi8>, tensor<f32>, tensor<i8>) -> tensor<3xf32>
  %1 = q.broadcast %limit [] to [3] : tensor<f32> -> tensor<3xf32>
  %2 = q.elementwise max %0, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %3 = q.quantize %2, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %3 : tensor<3xui8>
}

// CHECK-LABEL: func @clamp_before_negative_scale(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @clamp_before_negative_scale(%x: tensor<3xi8>) -> tensor<3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %zero = q.constant dense<0.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %negative = q.constant dense<-0.5> : tensor<f32>
  %0 = q.dequantize %x, %s, %zi : (tensor<3xi8>, tensor<f32>, tensor<i8>) -> tensor<3xf32>
  %1 = q.broadcast %zero [] to [3] : tensor<f32> -> tensor<3xf32>
  %2 = q.elementwise max %0, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %3 = q.quantize %2, %negative, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %3 : tensor<3xui8>
}

// CHECK-LABEL: func @clamp_before_scales_per_axis(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @clamp_before_scales_per_axis(%x: tensor<3xi8>) -> tensor<3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %zero = q.constant dense<0.0> : tensor<f32>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s, %zi : (tensor<3xi8>, tensor<f32>, tensor<i8>) -> tensor<3xf32>
  %1 = q.broadcast %zero [] to [3] : tensor<f32> -> tensor<3xf32>
  %2 = q.elementwise max %0, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %3 = q.quantize %2, %s3, %z3 {axis = 0}
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<3xui8>
  return %3 : tensor<3xui8>
}

// CHECK-LABEL: func @clamped_floats_are_needed(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @clamped_floats_are_needed(%x: tensor<3xi8>) -> (tensor<3xf32>, tensor<3xui8>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %zero = q.constant dense<0.0> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %zi : (tensor<3xi8>, tensor<f32>, tensor<i8>) -> tensor<3xf32>
  %1 = q.broadcast %zero [] to [3] : tensor<f32> -> tensor<3xf32>
  %2 = q.elementwise max %0, %1 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %3 = q.quantize %2, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %2, %3 : tensor<3xf32>, tensor<3xui8>
}

// CHECK-LABEL: func @requantize(
// CHECK:         %[[RATIO:.+]] = q.constant dense<[2.000000e+00, 1.000000e+00, 8.000000e+00]>
// CHECK:         %[[SUMS:.+]] = q.matmul
// CHECK:         q.requantize %[[SUMS]], %[[RATIO]], {{.+}} {axis = 1 : i64}
func.func @requantize(%x: tensor<?x3xi8>, %w: tensor<3x3xi8>) -> tensor<?x3xui8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %t = q.constant dense<0.25> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %zeros = q.constant dense<0> : tensor<3xi32>
  %0 = q.matmul %x, %w : (tensor<?x3xi8>, tensor<3x3xi8>) -> tensor<?x3xi32>
  %1 = q.dequantize %0, %s3, %zeros {axis = 1}
      : (tensor<?x3xi32>, tensor<3xf32>, tensor<3xi32>) -> tensor<?x3xf32>
  %2 = q.quantize %1, %t, %z : (tensor<?x3xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x3xui8>
  return %2 : tensor<?x3xui8>
}

// CHECK-LABEL: func @not_sums_of_a_contraction(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @not_sums_of_a_contraction(%x: tensor<3xi32>) -> tensor<3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %t = q.constant dense<0.25> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z32 : (tensor<3xi32>, tensor<f32>, tensor<i32>) -> tensor<3xf32>
  %1 = q.quantize %0, %t, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: func @scales_on_different_axes(
// CHECK:         q.matmul {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3x3xui8>
// CHECK-NEXT:    return
func.func @scales_on_different_axes(%x: tensor<3x3xi8>) -> tensor<3x3xui8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %zeros = q.constant dense<0> : tensor<3xi32>
  %0 = q.matmul %x, %x : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  %1 = q.dequantize %0, %s3, %zeros {axis = 1}
      : (tensor<3x3xi32>, tensor<3xf32>, tensor<3xi32>) -> tensor<3x3xf32>
  %2 = q.quantize %1, %s3, %z3 {axis = 0}
      : (tensor<3x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<3x3xui8>
  return %2 : tensor<3x3xui8>
}

// CHECK-LABEL: func @unknown_output_scale(
// CHECK:         q.matmul {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3x3xui8>
// CHECK-NEXT:    return
func.func @unknown_output_scale(%x: tensor<3x3xi8>, %scale: tensor<f32>) -> tensor<3x3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z32 = q.constant dense<0> : tensor<i32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.matmul %x, %x : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  %1 = q.dequantize %0, %s, %z32 : (tensor<3x3xi32>, tensor<f32>, tensor<i32>) -> tensor<3x3xf32>
  %2 = q.quantize %1, %scale, %z : (tensor<3x3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3x3xui8>
  return %2 : tensor<3x3xui8>
}
