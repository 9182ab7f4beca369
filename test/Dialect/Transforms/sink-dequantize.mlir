// RUN: q-opt %s --q-sink-dequantize | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-sink-dequantize -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=2x3x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x3x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @pair_cancels(
// CHECK-NEXT:    return %arg0
func.func @pair_cancels(%x: tensor<?x3xui8>) -> tensor<?x3xui8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %copy = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %0 = q.dequantize %x, %s3, %z3 {axis = 1}
      : (tensor<?x3xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3xf32>
  %1 = q.quantize %0, %copy, %z3 {axis = 1}
      : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3xui8>
  return %1 : tensor<?x3xui8>
}

// CHECK-LABEL: func @pair_of_other_scales(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @pair_of_other_scales(%x: tensor<3xui8>) -> tensor<3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %t = q.constant dense<0.25> : tensor<f32>
  %0 = q.dequantize %x, %s, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.quantize %0, %t, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: func @pair_of_other_zero_points(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xi8>
// CHECK-NEXT:    return
func.func @pair_of_other_zero_points(%x: tensor<3xi8>) -> tensor<3xi8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.dequantize %x, %s, %zi : (tensor<3xi8>, tensor<f32>, tensor<i8>) -> tensor<3xf32>
  %1 = q.quantize %0, %s, %z0 : (tensor<3xf32>, tensor<f32>, tensor<i8>) -> tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: func @pair_of_other_axes(
// CHECK:         q.dequantize {{.+}} -> tensor<3x3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3x3xui8>
// CHECK-NEXT:    return
func.func @pair_of_other_axes(%x: tensor<3x3xui8>) -> tensor<3x3xui8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s3, %z3 {axis = 0}
      : (tensor<3x3xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<3x3xf32>
  %1 = q.quantize %0, %s3, %z3 {axis = 1}
      : (tensor<3x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<3x3xui8>
  return %1 : tensor<3x3xui8>
}

// CHECK-LABEL: func @pair_that_overflows(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @pair_that_overflows(%x: tensor<3xui8>) -> tensor<3xui8> {
  %z = q.constant dense<3> : tensor<ui8>
  %huge = q.constant dense<1.0e38> : tensor<f32>
  %0 = q.dequantize %x, %huge, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.quantize %0, %huge, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: func @pair_of_unknown_scale(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @pair_of_unknown_scale(%x: tensor<3xui8>, %scale: tensor<f32>) -> tensor<3xui8> {
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %scale, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.quantize %0, %scale, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: func @axis_follows_transpose(
// CHECK:         %[[MOVED:.+]] = q.transpose %arg0 {{.+}} -> tensor<3x2x?xui8>
// CHECK-NEXT:    q.dequantize %[[MOVED]], {{.+}} {axis = 0 : i64}
func.func @axis_follows_transpose(%x: tensor<?x3x2xui8>) -> tensor<3x2x?xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s3, %z3 {axis = 1}
      : (tensor<?x3x2xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3x2xf32>
  %1 = q.transpose %0 [1, 2, 0] : tensor<?x3x2xf32> -> tensor<3x2x?xf32>
  return %1 : tensor<3x2x?xf32>
}

// CHECK-LABEL: func @axis_survives_reshape(
// CHECK:         %[[MOVED:.+]] = q.reshape %arg0
// CHECK-NEXT:    q.dequantize %[[MOVED]], {{.+}} {axis = 2 : i64}
func.func @axis_survives_reshape(%x: tensor<?x3x4xui8>, %n: index) -> tensor<?x1x3x2x2xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s3, %z3 {axis = 1}
      : (tensor<?x3x4xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3x4xf32>
  %1 = q.reshape %0 [%n, 1, 3, 2, 2] : tensor<?x3x4xf32> -> tensor<?x1x3x2x2xf32>
  return %1 : tensor<?x1x3x2x2xf32>
}

// CHECK-LABEL: func @reshape_changes_the_stride(
// CHECK:         q.dequantize {{.+}} -> tensor<3x4xf32>
// CHECK-NEXT:    q.reshape {{.+}} -> tensor<4x3xf32>
// CHECK-NEXT:    return
func.func @reshape_changes_the_stride(%x: tensor<3x4xui8>) -> tensor<4x3xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s3, %z3 {axis = 0}
      : (tensor<3x4xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<3x4xf32>
  %1 = q.reshape %0 [4, 3] : tensor<3x4xf32> -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// CHECK-LABEL: func @reshape_of_unknown_stride(
// CHECK:         q.dequantize {{.+}} -> tensor<3x?xf32>
// CHECK-NEXT:    q.reshape {{.+}} -> tensor<?x3x?xf32>
// CHECK-NEXT:    return
func.func @reshape_of_unknown_stride(%x: tensor<3x?xui8>, %n: index) -> tensor<?x3x?xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s3, %z3 {axis = 0}
      : (tensor<3x?xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<3x?xf32>
  %1 = q.reshape %0 [%n, 3, %n] : tensor<3x?xf32> -> tensor<?x3x?xf32>
  return %1 : tensor<?x3x?xf32>
}

// CHECK-LABEL: func @slice_and_gather(
// CHECK:         q.slice %arg0 {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    q.gather {{.+}} -> tensor<2xui8>
// CHECK-NEXT:    q.dequantize
func.func @slice_and_gather(%x: tensor<?xui8>, %i: tensor<2xi64>) -> tensor<2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  %1 = q.slice %0 [1] [3] [2] : tensor<?xf32> -> tensor<3xf32>
  %2 = q.gather %1, %i {axis = 0} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: func @slice_of_scales(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.slice {{.+}} -> tensor<2xf32>
// CHECK-NEXT:    return
func.func @slice_of_scales(%x: tensor<3xui8>) -> tensor<2xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %x, %s3, %z3 {axis = 0}
      : (tensor<3xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<3xf32>
  %1 = q.slice %0 [1] [2] [1] : tensor<3xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: func @broadcast_into_product(
// CHECK:         %[[MOVED:.+]] = q.broadcast %arg1
// CHECK-NEXT:    q.dequantize %[[MOVED]], {{.+}} {axis = 2 : i64}
func.func @broadcast_into_product(%x: tensor<2x4x4xf32>, %w: tensor<4x3xui8>)
    -> tensor<2x4x3xf32> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.dequantize %w, %s3, %z3 {axis = 1}
      : (tensor<4x3xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<4x3xf32>
  %1 = q.broadcast %0 [1, 2] to [2, 4, 3] : tensor<4x3xf32> -> tensor<2x4x3xf32>
  %2 = q.matmul %x, %1 : (tensor<2x4x4xf32>, tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  return %2 : tensor<2x4x3xf32>
}

// CHECK-LABEL: func @other_broadcast(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<2x3xf32>
// CHECK-NEXT:    return
func.func @other_broadcast(%x: tensor<3xui8>) -> tensor<2x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.broadcast %0 [1] to [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: func @concat(
// CHECK:         %[[MOVED:.+]] = q.concat %arg0, %arg1
// CHECK-NEXT:    q.dequantize %[[MOVED]]
func.func @concat(%x: tensor<?xui8>, %y: tensor<2xui8>) -> tensor<?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  %1 = q.dequantize %y, %s, %z : (tensor<2xui8>, tensor<f32>, tensor<ui8>) -> tensor<2xf32>
  %2 = q.concat %0, %1 {axis = 0} : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: func @concat_of_other_scales(
// CHECK:         q.dequantize {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    q.concat {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    return
func.func @concat_of_other_scales(%x: tensor<?xui8>) -> tensor<?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %t = q.constant dense<0.25> : tensor<f32>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  %1 = q.dequantize %x, %t, %z : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  %2 = q.concat %0, %1 {axis = 0} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: func @pad_with_zero_point(
// CHECK:         %[[MOVED:.+]] = q.pad %arg0, %arg1
// CHECK-NEXT:    q.dequantize %[[MOVED]]
func.func @pad_with_zero_point(%x: tensor<?xui8>, %p: tensor<ui8>) -> tensor<?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %zero = q.constant dense<0.0> : tensor<f32>
  %0 = q.dequantize %x, %s, %p : (tensor<?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?xf32>
  %1 = q.pad %0, %zero low [1] high [2] : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func @pad_with_negative_zero(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.pad {{.+}} -> tensor<6xf32>
// CHECK-NEXT:    return
func.func @pad_with_negative_zero(%x: tensor<3xui8>) -> tensor<6xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %value = q.constant dense<-0.0> : tensor<f32>
  %0 = q.dequantize %x, %s, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.pad %0, %value low [1] high [2] : tensor<3xf32> -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: func @negative_scale(
// CHECK:         q.dequantize {{.+}} -> tensor<1x1x4xf32>
// CHECK-NEXT:    q.pad {{.+}} -> tensor<1x1x5xf32>
// CHECK-NEXT:    q.pool max {{.+}} -> tensor<1x1x3xf32>
// CHECK-NEXT:    return
func.func @negative_scale(%x: tensor<1x1x4xui8>) -> (tensor<1x1x5xf32>, tensor<1x1x3xf32>) {
  %z = q.constant dense<3> : tensor<ui8>
  %zero = q.constant dense<0.0> : tensor<f32>
  %negative = q.constant dense<-0.5> : tensor<f32>
  %0 = q.dequantize %x, %negative, %z
      : (tensor<1x1x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x1x4xf32>
  %1 = q.pad %0, %zero low [0, 0, 1] high [0, 0, 0] : tensor<1x1x4xf32> -> tensor<1x1x5xf32>
  %2 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x4xf32> -> tensor<1x1x3xf32>
  return %1, %2 : tensor<1x1x5xf32>, tensor<1x1x3xf32>
}

// CHECK-LABEL: func @max_pool(
// CHECK:         %[[MOVED:.+]] = q.pool max %arg0
// CHECK-NEXT:    q.dequantize %[[MOVED]]
func.func @max_pool(%x: tensor<?x1x4xui8>) -> tensor<?x1x5xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?x1x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x1x4xf32>
  %1 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : tensor<?x1x4xf32> -> tensor<?x1x5xf32>
  return %1 : tensor<?x1x5xf32>
}

// CHECK-LABEL: func @mean_pool(
// CHECK:         q.dequantize {{.+}} -> tensor<1x1x4xf32>
// CHECK-NEXT:    q.pool {{.+}} -> tensor<1x1x3xf32>
// CHECK-NEXT:    return
func.func @mean_pool(%x: tensor<1x1x4xui8>) -> tensor<1x1x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<1x1x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x1x4xf32>
  %1 = q.pool mean %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x4xf32> -> tensor<1x1x3xf32>
  return %1 : tensor<1x1x3xf32>
}

// CHECK-LABEL: func @window_within_padding(
// CHECK:         q.dequantize {{.+}} -> tensor<1x1x4xf32>
// CHECK-NEXT:    q.pool max {{.+}} -> tensor<1x1x5xf32>
// CHECK-NEXT:    return
func.func @window_within_padding(%x: tensor<1x1x4xui8>) -> tensor<1x1x5xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<1x1x4xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x1x4xf32>
  %1 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 2, 0>}
      : tensor<1x1x4xf32> -> tensor<1x1x5xf32>
  return %1 : tensor<1x1x5xf32>
}

// CHECK-LABEL: func @window_that_skips_the_input(
// CHECK:         q.dequantize {{.+}} -> tensor<1x1x1xf32>
// CHECK-NEXT:    q.pool max {{.+}} -> tensor<1x1x1xf32>
// CHECK-NEXT:    return
func.func @window_that_skips_the_input(%x: tensor<1x1x1xui8>) -> tensor<1x1x1xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<1x1x1xui8>, tensor<f32>, tensor<ui8>) -> tensor<1x1x1xf32>
  %1 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 2>, pads = array<i64: 1, 1>}
      : tensor<1x1x1xf32> -> tensor<1x1x1xf32>
  return %1 : tensor<1x1x1xf32>
}

// CHECK-LABEL: func @quantize_rises(
// CHECK-DAG:     %[[X:.+]] = q.quantize %arg0
// CHECK-DAG:     %[[Y:.+]] = q.quantize %arg1
// CHECK:         q.concat %[[X]], %[[Y]]
// CHECK-NEXT:    q.transpose
// CHECK-NEXT:    q.reshape {{.+}} -> tensor<?xui8>
// CHECK-NEXT:    return
func.func @quantize_rises(%x: tensor<?x2xf32>, %y: tensor<3x2xf32>, %n: index) -> tensor<?xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.concat %x, %y {axis = 0} : (tensor<?x2xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  %1 = q.transpose %0 [1, 0] : tensor<?x2xf32> -> tensor<2x?xf32>
  %2 = q.reshape %1 [%n] : tensor<2x?xf32> -> tensor<?xf32>
  %3 = q.quantize %2, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<ui8>) -> tensor<?xui8>
  return %3 : tensor<?xui8>
}

// CHECK-LABEL: func @pad_value_is_quantized(
// CHECK-DAG:     %[[X:.+]] = q.quantize %arg0
// CHECK-DAG:     %[[VALUE:.+]] = q.quantize %arg1
// CHECK:         q.pad %[[X]], %[[VALUE]]
func.func @pad_value_is_quantized(%x: tensor<2xf32>, %value: tensor<f32>) -> tensor<3xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.pad %x, %value low [1] high [0] : tensor<2xf32> -> tensor<3xf32>
  %1 = q.quantize %0, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: func @quantize_stays_below_slice(
// CHECK:         q.slice {{.+}} -> tensor<2xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<2xui8>
// CHECK-NEXT:    return
func.func @quantize_stays_below_slice(%x: tensor<8xf32>) -> tensor<2xui8> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.slice %x [0] [2] [1] : tensor<8xf32> -> tensor<2xf32>
  %1 = q.quantize %0, %s, %z : (tensor<2xf32>, tensor<f32>, tensor<ui8>) -> tensor<2xui8>
  return %1 : tensor<2xui8>
}

// CHECK-LABEL: func @quantize_per_axis(
// CHECK:         q.transpose {{.+}} -> tensor<2x3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<2x3xui8>
// CHECK-NEXT:    return
func.func @quantize_per_axis(%x: tensor<3x2xf32>) -> tensor<2x3xui8> {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %0 = q.transpose %x [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  %1 = q.quantize %0, %s3, %z3 {axis = 1}
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<2x3xui8>
  return %1 : tensor<2x3xui8>
}

// CHECK-LABEL: func @floats_are_needed(
// CHECK:         q.transpose {{.+}} -> tensor<2x3xf32>
// CHECK-NEXT:    q.quantize {{.+}} -> tensor<2x3xui8>
// CHECK-NEXT:    return
func.func @floats_are_needed(%x: tensor<3x2xf32>) -> (tensor<2x3xf32>, tensor<2x3xui8>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.transpose %x [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  %1 = q.quantize %0, %s, %z : (tensor<2x3xf32>, tensor<f32>, tensor<ui8>) -> tensor<2x3xui8>
  return %0, %1 : tensor<2x3xf32>, tensor<2x3xui8>
}

func.func @main(%x: tensor<?x3x?xui8>, %y: tensor<2x3x4xi8>, %i: tensor<5xi64>)
    -> (tensor<?x5x?xf32>, tensor<?x5x?xui8>, tensor<4x3x2x1x2xi8>) {
  %z = q.constant dense<3> : tensor<ui8>
  %zero = q.constant dense<0.0> : tensor<f32>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %t = q.constant dense<0.25> : tensor<f32>
  %zi = q.constant dense<-3> : tensor<i8>
  %odd = q.constant dense<0.3> : tensor<f32>
  %0 = q.dequantize %x, %odd, %z
      : (tensor<?x3x?xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x3x?xf32>
  %1 = q.pad %0, %zero low [0, 1, 1] high [0, 0, 2] : tensor<?x3x?xf32> -> tensor<?x4x?xf32>
  %2 = q.pool max %1 [3] {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 1, 2>}
      : tensor<?x4x?xf32> -> tensor<?x4x?xf32>
  %3 = q.concat %2, %2 {axis = 1} : (tensor<?x4x?xf32>, tensor<?x4x?xf32>) -> tensor<?x8x?xf32>
  %4 = q.gather %3, %i {axis = 1} : (tensor<?x8x?xf32>, tensor<5xi64>) -> tensor<?x5x?xf32>
  %5 = q.quantize %4, %odd, %z : (tensor<?x5x?xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x5x?xui8>
  %6 = q.dequantize %y, %s3, %zi3 {axis = 1}
      : (tensor<2x3x4xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<2x3x4xf32>
  %7 = q.reshape %6 [2, 1, 3, 2, 2] : tensor<2x3x4xf32> -> tensor<2x1x3x2x2xf32>
  %8 = q.transpose %7 [2, 4, 0, 1, 3] : tensor<2x1x3x2x2xf32> -> tensor<3x2x2x1x2xf32>
  %9 = q.pad %8, %odd low [1, 0, 0, 0, 0] high [0, 1, 0, 0, 0]
      : tensor<3x2x2x1x2xf32> -> tensor<4x3x2x1x2xf32>
  %10 = q.quantize %9, %t, %zi
      : (tensor<4x3x2x1x2xf32>, tensor<f32>, tensor<i8>) -> tensor<4x3x2x1x2xi8>
  return %4, %5, %10 : tensor<?x5x?xf32>, tensor<?x5x?xui8>, tensor<4x3x2x1x2xi8>
}

// CHECK-LABEL: func @pair_of_four_bits_in_bf16(
// CHECK-NEXT:    return %arg0
func.func @pair_of_four_bits_in_bf16(%x: tensor<?xi4>) -> tensor<?xi4> {
  %s = q.constant dense<0.3> : tensor<bf16>
  %z = q.constant dense<0> : tensor<i4>
  %0 = q.dequantize %x, %s, %z : (tensor<?xi4>, tensor<bf16>, tensor<i4>) -> tensor<?xbf16>
  %1 = q.quantize %0, %s, %z : (tensor<?xbf16>, tensor<bf16>, tensor<i4>) -> tensor<?xi4>
  return %1 : tensor<?xi4>
}

// CHECK-LABEL: func @pair_of_bytes_in_f16(
// CHECK-NEXT:    return %arg0
func.func @pair_of_bytes_in_f16(%x: tensor<?xui8>) -> tensor<?xui8> {
  %s = q.constant dense<0.3> : tensor<f16>
  %z = q.constant dense<0> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f16>, tensor<ui8>) -> tensor<?xf16>
  %1 = q.quantize %0, %s, %z : (tensor<?xf16>, tensor<f16>, tensor<ui8>) -> tensor<?xui8>
  return %1 : tensor<?xui8>
}

// 255 * 0.3 needs more than the 8 bits of a bf16.
// CHECK-LABEL: func @pair_of_bytes_in_bf16(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @pair_of_bytes_in_bf16(%x: tensor<?xui8>) -> tensor<?xui8> {
  %s = q.constant dense<0.3> : tensor<bf16>
  %z = q.constant dense<0> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<bf16>, tensor<ui8>) -> tensor<?xbf16>
  %1 = q.quantize %0, %s, %z : (tensor<?xbf16>, tensor<bf16>, tensor<ui8>) -> tensor<?xui8>
  return %1 : tensor<?xui8>
}

// CHECK-LABEL: func @pair_that_overflows_f16(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @pair_that_overflows_f16(%x: tensor<?xui8>) -> tensor<?xui8> {
  %s = q.constant dense<512.0> : tensor<f16>
  %z = q.constant dense<0> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f16>, tensor<ui8>) -> tensor<?xf16>
  %1 = q.quantize %0, %s, %z : (tensor<?xf16>, tensor<f16>, tensor<ui8>) -> tensor<?xui8>
  return %1 : tensor<?xui8>
}

// CHECK-LABEL: func @pair_that_underflows_f16(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @pair_that_underflows_f16(%x: tensor<?xui8>) -> tensor<?xui8> {
  %s = q.constant dense<1.0e-7> : tensor<f16>
  %z = q.constant dense<0> : tensor<ui8>
  %0 = q.dequantize %x, %s, %z : (tensor<?xui8>, tensor<f16>, tensor<ui8>) -> tensor<?xf16>
  %1 = q.quantize %0, %s, %z : (tensor<?xf16>, tensor<f16>, tensor<ui8>) -> tensor<?xui8>
  return %1 : tensor<?xui8>
}

// CHECK-LABEL: func @pair_of_32_bits(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @pair_of_32_bits(%x: tensor<?xi32>) -> tensor<?xi32> {
  %s = q.constant dense<1.0> : tensor<f32>
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.dequantize %x, %s, %z : (tensor<?xi32>, tensor<f32>, tensor<i32>) -> tensor<?xf32>
  %1 = q.quantize %0, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<i32>) -> tensor<?xi32>
  return %1 : tensor<?xi32>
}

// CHECK-LABEL: func @pair_of_fp8(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.quantize
func.func @pair_of_fp8(%x: tensor<?xf8E5M2>) -> tensor<?xf8E5M2> {
  %s = q.constant dense<0.3> : tensor<f32>
  %z = q.constant dense<0.0> : tensor<f8E5M2>
  %0 = q.dequantize %x, %s, %z : (tensor<?xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<?xf32>
  %1 = q.quantize %0, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<f8E5M2>) -> tensor<?xf8E5M2>
  return %1 : tensor<?xf8E5M2>
}

// CHECK-LABEL: func @fp8_moves(
// CHECK:         q.transpose %arg0
// CHECK-NEXT:    q.dequantize {{.+}} -> tensor<?x4x2xbf16>
func.func @fp8_moves(%x: tensor<?x2x4xf8E5M2>) -> tensor<?x4x2xbf16> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<1.0> : tensor<f8E5M2>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2x4xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<?x2x4xbf16>
  %1 = q.transpose %0 [0, 2, 1] : tensor<?x2x4xbf16> -> tensor<?x4x2xbf16>
  return %1 : tensor<?x4x2xbf16>
}

// CHECK-LABEL: func @pad_by_unknown_amount(
// CHECK:         %[[Z:.+]] = q.constant dense<1> : tensor<i4>
// CHECK:         q.pad %arg0, %[[Z]] low [0, 0, 1] high [0, 0, %arg1]
// CHECK-NEXT:    q.dequantize
func.func @pad_by_unknown_amount(%x: tensor<?x2x4xi4>, %n: index) -> tensor<?x2x?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<1> : tensor<i4>
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2x4xi4>, tensor<f32>, tensor<i4>) -> tensor<?x2x4xf32>
  %1 = q.pad %0, %v low [0, 0, 1] high [0, 0, %n] : tensor<?x2x4xf32> -> tensor<?x2x?xf32>
  return %1 : tensor<?x2x?xf32>
}

// The zero point of a float is not read, so it does not stand for 0.
// CHECK-LABEL: func @pad_of_fp8(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.pad
func.func @pad_of_fp8(%x: tensor<?x2x4xf8E5M2>, %n: index) -> tensor<?x2x?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<1.0> : tensor<f8E5M2>
  %v = q.constant dense<0.0> : tensor<f32>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2x4xf8E5M2>, tensor<f32>, tensor<f8E5M2>) -> tensor<?x2x4xf32>
  %1 = q.pad %0, %v low [0, 0, 1] high [0, 0, %n] : tensor<?x2x4xf32> -> tensor<?x2x?xf32>
  return %1 : tensor<?x2x?xf32>
}

// CHECK-LABEL: func @max_pool_of_four_bits(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.pool
func.func @max_pool_of_four_bits(%x: tensor<?x2x4xi4>) -> tensor<?x2x3xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<1> : tensor<i4>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2x4xi4>, tensor<f32>, tensor<i4>) -> tensor<?x2x4xf32>
  %1 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x4xf32> -> tensor<?x2x3xf32>
  return %1 : tensor<?x2x3xf32>
}

// CHECK-LABEL: func @sums_stay_with_their_dequantize(
// CHECK:         q.dequantize
// CHECK-NEXT:    q.transpose
func.func @sums_stay_with_their_dequantize(%x: tensor<?x2x4xi32>) -> tensor<?x4x2xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<1> : tensor<i32>
  %0 = q.dequantize %x, %s, %z : (tensor<?x2x4xi32>, tensor<f32>, tensor<i32>) -> tensor<?x2x4xf32>
  %1 = q.transpose %0 [0, 2, 1] : tensor<?x2x4xf32> -> tensor<?x4x2xf32>
  return %1 : tensor<?x4x2xf32>
}

// CHECK-LABEL: func @constant_bias_moves(
// CHECK:         q.reshape {{.+}} -> tensor<1x2xi32>
// CHECK-NEXT:    q.dequantize
func.func @constant_bias_moves() -> tensor<1x2xf32> {
  %b = q.constant dense<[1, 2]> : tensor<2xi32>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.dequantize %b, %s, %z : (tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %1 = q.reshape %0 [1, 2] : tensor<2xf32> -> tensor<1x2xf32>
  return %1 : tensor<1x2xf32>
}

// CHECK-LABEL: func @hoisting_keeps_saturation(
// CHECK-NEXT:    %[[X:.+]] = q.quantize %arg0, {{.+}} {saturate}
// CHECK-NEXT:    %[[V:.+]] = q.quantize %arg1, {{.+}} {saturate}
// CHECK-NEXT:    q.pad %[[X]], %[[V]] low [%arg4] high [1]
func.func @hoisting_keeps_saturation(%x: tensor<?xf32>, %v: tensor<f32>, %s: tensor<f32>, %z: tensor<f8E5M2>, %n: index)
    -> tensor<?xf8E5M2> {
  %0 = q.pad %x, %v low [%n] high [1] : tensor<?xf32> -> tensor<?xf32>
  %1 = q.quantize %0, %s, %z {saturate} : (tensor<?xf32>, tensor<f32>, tensor<f8E5M2>) -> tensor<?xf8E5M2>
  return %1 : tensor<?xf8E5M2>
}
