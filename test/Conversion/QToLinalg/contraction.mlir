// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @unsigned_by_signed(
// CHECK:         %[[ZEROS:.+]] = linalg.fill ins(%c0_i32 : i32) {{.+}} -> tensor<?x4xi32>
// CHECK:         affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>
// CHECK-SAME:    ["parallel", "parallel", "reduction"]
// CHECK-SAME:    outs(%[[ZEROS]] : {{.+}} {q.contraction = {}}
// CHECK:         arith.extui %in :
// CHECK-NEXT:    arith.extsi
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    arith.addi %out,
func.func @unsigned_by_signed(%x: tensor<?x8xui8>, %w: tensor<8x4xi8>) {
  %0 = q.matmul %x, %w : (tensor<?x8xui8>, tensor<8x4xi8>) -> tensor<?x4xi32>
  return
}

// CHECK-LABEL: func @signed_by_unsigned_batch(
// CHECK:         -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>
// CHECK:         arith.extsi %in :
// CHECK-NEXT:    arith.extui
func.func @signed_by_unsigned_batch(%x: tensor<2x3x8xi8>, %w: tensor<2x8x4xui8>) {
  %0 = q.matmul %x, %w : (tensor<2x3x8xi8>, tensor<2x8x4xui8>) -> tensor<2x3x4xi32>
  return
}

// CHECK-LABEL: func @channels_last_is_marked(
// CHECK:         tensor.pad %arg0 low[0, 1, 0] high[0, 2, 0]
// CHECK:           tensor.yield %c0_i8
// CHECK:         -> (d0, d1 * 2 + d3 * 3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d2, d3, d4)>
// CHECK-SAME:    q.contraction = {dilations = array<i64: 3>, groups = 1 : i64, strides = array<i64: 2>}
func.func @channels_last_is_marked(%x: tensor<?x?x4xui8>, %w: tensor<6x2x4xi8>) {
  %0 = q.conv %x, %w {strides = array<i64: 2>, dilations = array<i64: 3>, pads = array<i64: 1, 2>, channels_last}
      : (tensor<?x?x4xui8>, tensor<6x2x4xi8>) -> tensor<?x?x6xi32>
  return
}

// CHECK-LABEL: func @groups_with_channels_first(
// CHECK-NOT:     tensor.pad
// CHECK:         -> (d0, d3 + (d1 floordiv 3) * 2, d2 + d4)>
// CHECK-NOT:     q.contraction
// CHECK:         arith.mulf
// CHECK-NEXT:    arith.addf %out,
func.func @groups_with_channels_first(%x: tensor<1x4x5xf32>, %w: tensor<6x2x3xf32>) {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2}
      : (tensor<1x4x5xf32>, tensor<6x2x3xf32>) -> tensor<1x6x3xf32>
  return
}

// Bytes that hold a float8 do not say which, so the mark does.
// CHECK-LABEL: func @narrow_floats(
func.func @narrow_floats(%h: tensor<?x?xf16>, %e: tensor<2x2xf8E5M2>) {
  // CHECK:         {q.contraction = {type = f16}}
  // CHECK-COUNT-2: arith.extf {{.+}} : f16 to f32
  // CHECK-NEXT:    arith.mulf
  %0 = q.matmul %h, %h : (tensor<?x?xf16>, tensor<?x?xf16>) -> tensor<?x?xf32>
  // CHECK:         tensor<2x2xi8>) {{.+}} {q.contraction = {type = f8E5M2}}
  %1 = q.matmul %e, %e : (tensor<2x2xf8E5M2>, tensor<2x2xf8E5M2>) -> tensor<2x2xf32>
  return
}

// The padding stands for 0 too.
// CHECK-LABEL: func @input_zero_point(
// CHECK:         %[[PADDING:.+]] = tensor.extract %arg2[]
// CHECK:         tensor.yield %[[PADDING]]
// CHECK:         linalg.generic {{.+}} ins(%{{.+}}, %arg1, %arg2 :
// CHECK:           %[[CENTERED:.+]] = arith.subi
// CHECK:           arith.muli %[[CENTERED]],
func.func @input_zero_point(%x: tensor<?x2x5xui8>, %w: tensor<3x2x2xi8>, %z: tensor<ui8>) -> tensor<?x3x5xi32> {
  %0 = q.conv %x minus %z : tensor<ui8>, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 0>}
      : (tensor<?x2x5xui8>, tensor<3x2x2xi8>) -> tensor<?x3x5xi32>
  return %0 : tensor<?x3x5xi32>
}
