// RUN: q-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @idle_cast(
// CHECK-NEXT:    return %arg0
func.func @idle_cast(%x: tensor<?xi8>) -> tensor<?xi8> {
  %0 = q.cast %x : tensor<?xi8> -> tensor<?xi8>
  return %0 : tensor<?xi8>
}

// CHECK-LABEL: func @cast_there_and_back(
// CHECK:         q.cast {{.+}} -> tensor<3xi8>
// CHECK-NEXT:    q.cast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    return
func.func @cast_there_and_back(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = q.cast %x : tensor<3xf32> -> tensor<3xi8>
  %1 = q.cast %0 : tensor<3xi8> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func @zero_zero_points(
// CHECK-NEXT:    q.matmul %arg0, %arg1 : (
func.func @zero_zero_points(%x: tensor<?x3xi8>, %w: tensor<3x3xi8>) -> tensor<?x3xi32> {
  %z0 = q.constant dense<0> : tensor<i8>
  %zeros = q.constant dense<0> : tensor<3xi8>
  %0 = q.matmul %x minus %z0 : tensor<i8>, %w minus %zeros : tensor<3xi8>
      : (tensor<?x3xi8>, tensor<3x3xi8>) -> tensor<?x3xi32>
  return %0 : tensor<?x3xi32>
}

// CHECK-LABEL: func @one_zero_point_stays(
// CHECK:         q.conv %arg0, %arg1 minus
func.func @one_zero_point_stays(%x: tensor<?x1x3xi8>, %w: tensor<3x1x1xi8>) -> tensor<?x3x3xi32> {
  %z0 = q.constant dense<0> : tensor<i8>
  %mixed = q.constant dense<[0, 1, 0]> : tensor<3xi8>
  %0 = q.conv %x minus %z0 : tensor<i8>, %w minus %mixed : tensor<3xi8> {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x1x3xi8>, tensor<3x1x1xi8>) -> tensor<?x3x3xi32>
  return %0 : tensor<?x3x3xi32>
}

// CHECK-LABEL: func @unknown_zero_point(
// CHECK-NEXT:    q.matmul %arg0 minus %arg1 : tensor<i8>, %arg0 : (
func.func @unknown_zero_point(%x: tensor<3x3xi8>, %p: tensor<i8>) -> tensor<3x3xi32> {
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.matmul %x minus %p : tensor<i8>, %x minus %z0 : tensor<i8>
      : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  return %0 : tensor<3x3xi32>
}

// CHECK-LABEL: func @integer_offsets_merge(
// CHECK-NEXT:    %[[SUM:.+]] = q.elementwise add %arg1, %arg2
// CHECK-NEXT:    %[[OFFSET:.+]] = q.broadcast %[[SUM]] [1] to [%arg3, 3]
// CHECK-NEXT:    q.elementwise add %arg0, %[[OFFSET]]
// CHECK-NEXT:    return
func.func @integer_offsets_merge(%x: tensor<?x3xi32>, %a: tensor<3xi32>, %b: tensor<3xi32>,
    %n: index) -> tensor<?x3xi32> {
  %0 = q.broadcast %a [1] to [%n, 3] : tensor<3xi32> -> tensor<?x3xi32>
  %1 = q.broadcast %b [1] to [%n, 3] : tensor<3xi32> -> tensor<?x3xi32>
  %2 = q.elementwise add %x, %0 : (tensor<?x3xi32>, tensor<?x3xi32>) -> tensor<?x3xi32>
  %3 = q.elementwise add %2, %1 : (tensor<?x3xi32>, tensor<?x3xi32>) -> tensor<?x3xi32>
  return %3 : tensor<?x3xi32>
}

// CHECK-LABEL: func @float_offsets(
// CHECK:         q.broadcast {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    return
func.func @float_offsets(%x: tensor<3xf32>, %a: tensor<f32>) -> tensor<3xf32> {
  %0 = q.broadcast %a [] to [3] : tensor<f32> -> tensor<3xf32>
  %1 = q.elementwise add %x, %0 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %2 = q.elementwise add %1, %0 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// CHECK-LABEL: func @offsets_on_other_axes(
// CHECK:         q.broadcast {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    q.broadcast {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3x3xi32>
// CHECK-NEXT:    return
func.func @offsets_on_other_axes(%x: tensor<3x3xi32>, %a: tensor<3xi32>) -> tensor<3x3xi32> {
  %0 = q.broadcast %a [0] to [3, 3] : tensor<3xi32> -> tensor<3x3xi32>
  %1 = q.broadcast %a [1] to [3, 3] : tensor<3xi32> -> tensor<3x3xi32>
  %2 = q.elementwise add %x, %0 : (tensor<3x3xi32>, tensor<3x3xi32>) -> tensor<3x3xi32>
  %3 = q.elementwise add %2, %1 : (tensor<3x3xi32>, tensor<3x3xi32>) -> tensor<3x3xi32>
  return %3 : tensor<3x3xi32>
}

// CHECK-LABEL: func @partial_sum_is_needed(
// CHECK:         q.broadcast {{.+}} -> tensor<3xi32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3xi32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3xi32>
// CHECK-NEXT:    return
func.func @partial_sum_is_needed(%x: tensor<3xi32>, %a: tensor<i32>)
    -> (tensor<3xi32>, tensor<3xi32>) {
  %0 = q.broadcast %a [] to [3] : tensor<i32> -> tensor<3xi32>
  %1 = q.elementwise add %x, %0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %2 = q.elementwise add %1, %0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %1, %2 : tensor<3xi32>, tensor<3xi32>
}

// CHECK-LABEL: func @difference_then_sum(
// CHECK:         q.broadcast {{.+}} -> tensor<3xi32>
// CHECK-NEXT:    q.elementwise sub {{.+}} -> tensor<3xi32>
// CHECK-NEXT:    q.elementwise add {{.+}} -> tensor<3xi32>
// CHECK-NEXT:    return
func.func @difference_then_sum(%x: tensor<3xi32>, %a: tensor<i32>) -> tensor<3xi32> {
  %0 = q.broadcast %a [] to [3] : tensor<i32> -> tensor<3xi32>
  %1 = q.elementwise sub %x, %0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %2 = q.elementwise add %1, %0 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %2 : tensor<3xi32>
}

// CHECK-LABEL: func @idle_clamps(
// CHECK-NEXT:    return %arg0, %arg1
func.func @idle_clamps(%x: tensor<?xi8>, %y: tensor<3xui8>, %n: index)
    -> (tensor<?xi8>, tensor<3xui8>) {
  %low = q.constant dense<-128> : tensor<i8>
  %high = q.constant dense<255> : tensor<ui8>
  %0 = q.broadcast %low [] to [%n] : tensor<i8> -> tensor<?xi8>
  %1 = q.elementwise max %x, %0 : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  %2 = q.broadcast %high [] to [3] : tensor<ui8> -> tensor<3xui8>
  %3 = q.elementwise min %y, %2 : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xui8>
  return %1, %3 : tensor<?xi8>, tensor<3xui8>
}

// CHECK-LABEL: func @zero_is_not_lowest_when_signed(
// CHECK:         q.broadcast {{.+}} -> tensor<3xi8>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xi8>
// CHECK-NEXT:    return
func.func @zero_is_not_lowest_when_signed(%x: tensor<3xi8>) -> tensor<3xi8> {
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.broadcast %z0 [] to [3] : tensor<i8> -> tensor<3xi8>
  %1 = q.elementwise max %x, %0 : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: func @minimum_with_lowest(
// CHECK:         q.broadcast {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    q.elementwise min {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @minimum_with_lowest(%x: tensor<3xui8>) -> tensor<3xui8> {
  %low = q.constant dense<0> : tensor<ui8>
  %0 = q.broadcast %low [] to [3] : tensor<ui8> -> tensor<3xui8>
  %1 = q.elementwise min %x, %0 : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// CHECK-LABEL: func @clamp_that_fixes_a_size(
// CHECK:         q.broadcast {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    q.elementwise max {{.+}} -> tensor<3xui8>
// CHECK-NEXT:    return
func.func @clamp_that_fixes_a_size(%x: tensor<?xui8>) -> tensor<3xui8> {
  %low = q.constant dense<0> : tensor<ui8>
  %0 = q.broadcast %low [] to [3] : tensor<ui8> -> tensor<3xui8>
  %1 = q.elementwise max %x, %0 : (tensor<?xui8>, tensor<3xui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}

// Saturating turns infinity into a number, and a pair of casts rounds.
// CHECK-LABEL: func @casts_with_an_effect(
// CHECK-NEXT:    q.cast %arg0 saturate
// CHECK-NEXT:    q.cast %arg1 : tensor<?xf32> -> tensor<?xbf16>
// CHECK-NEXT:    q.cast
func.func @casts_with_an_effect(%x: tensor<?xf8E5M2>, %y: tensor<?xf32>) -> (tensor<?xf8E5M2>, tensor<?xf32>) {
  %0 = q.cast %x saturate : tensor<?xf8E5M2> -> tensor<?xf8E5M2>
  %1 = q.cast %y : tensor<?xf32> -> tensor<?xbf16>
  %2 = q.cast %1 : tensor<?xbf16> -> tensor<?xf32>
  return %0, %2 : tensor<?xf8E5M2>, tensor<?xf32>
}
