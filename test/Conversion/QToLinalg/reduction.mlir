// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @identities(
func.func @identities(%i: tensor<?x3xi8>, %u: tensor<?x3xui8>, %f: tensor<?x3xf32>) {
  // CHECK: linalg.fill ins(%c-128_i8
  // CHECK: affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>
  // CHECK: arith.maxsi
  %0 = q.reduce max %i [0] : tensor<?x3xi8> -> tensor<3xi8>
  // CHECK: linalg.fill ins(%c127_i8
  // CHECK: arith.minsi
  %1 = q.reduce min %i [0] : tensor<?x3xi8> -> tensor<3xi8>
  // CHECK: linalg.fill ins(%c0_i8
  // CHECK: arith.maxui
  %2 = q.reduce max %u [0] : tensor<?x3xui8> -> tensor<3xui8>
  // CHECK: linalg.fill ins(%c-1_i8
  // CHECK: arith.minui
  %3 = q.reduce min %u [0] : tensor<?x3xui8> -> tensor<3xui8>
  // CHECK: arith.constant 0xFF800000 : f32
  // CHECK: arith.maximumf
  %4 = q.reduce max %f [1] : tensor<?x3xf32> -> tensor<?xf32>
  // CHECK: linalg.fill ins(%c0_i8
  // CHECK: ["reduction", "reduction"]
  // CHECK: arith.addi
  %5 = q.reduce sum %i [0, 1] : tensor<?x3xi8> -> tensor<i8>
  return
}

// CHECK-LABEL: func @mean_of_unknown_count(
// CHECK:         arith.addf
// CHECK:         %[[SIZE:.+]] = tensor.dim %arg0
// CHECK:         %[[BITS:.+]] = arith.index_cast %[[SIZE]]
// CHECK:         %[[COUNT:.+]] = arith.sitofp %[[BITS]]
// CHECK:         arith.divf %in, %[[COUNT]]
func.func @mean_of_unknown_count(%x: tensor<?x3xf32>) {
  %0 = q.reduce mean %x [0] : tensor<?x3xf32> -> tensor<3xf32>
  return
}

// CHECK-LABEL: func @padding_never_wins(
// CHECK:         tensor.pad %arg0 low[0, 0, 1] high[0, 0, 1]
// CHECK:           tensor.yield %c-128_i8
// CHECK:         -> (d0, d1, d2 * 2 + d3)>
// CHECK:         arith.maxsi
func.func @padding_never_wins(%x: tensor<?x2x8xi8>) {
  %0 = q.pool max %x [3] {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : tensor<?x2x8xi8> -> tensor<?x2x4xi8>
  return
}

// CHECK-LABEL: func @unpadded_mean_divides_by_window(
// CHECK:         arith.index_cast %c3
// CHECK:         %[[COUNT:.+]] = arith.sitofp
// CHECK:         arith.divf %in, %[[COUNT]]
func.func @unpadded_mean_divides_by_window(%x: tensor<1x2x8xf32>) {
  %0 = q.pool mean %x [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x2x8xf32> -> tensor<1x2x6xf32>
  return
}

// CHECK-LABEL: func @padded_mean_counts_ones(
// CHECK:         %[[ONE:.+]] = arith.constant 1.0{{.*}} : f32
// CHECK:         %[[ONES:.+]] = linalg.fill ins(%[[ONE]] : {{.+}} -> tensor<1x8x1xf32>
// CHECK:         tensor.pad %[[ONES]] low[0, 1, 0] high[0, 1, 0]
// CHECK:         affine_map<(d0, d1, d2) -> (0, d1, 0)>
// CHECK:         arith.divf %in, %in_
func.func @padded_mean_counts_ones(%x: tensor<?x8x2xf32>) {
  %0 = q.pool mean %x [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>, channels_last}
      : tensor<?x8x2xf32> -> tensor<?x8x2xf32>
  return
}
