// REQUIRES: x86
// RUN: q-opt %s --split-input-file --q-to-linalg --q-bufferize-calls --q-cpu-schedule-rows=target=x86-64-v3 | FileCheck %s

// CHECK-LABEL: func @long_rows(
// CHECK:         scf.forall
// CHECK:           arith.addf {{.+}} : vector<32xf32>
// CHECK:           vector.shuffle
// CHECK-NOT:     linalg.generic
func.func @long_rows(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %0 = q.reduce sum %x [1] : tensor<?x?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @short_rows_and_columns(
// CHECK-NOT:     scf.forall
func.func @short_rows_and_columns(%x: tensor<99x3xf32>) -> (tensor<99xf32>, tensor<3xf32>) {
  %0 = q.reduce sum %x [1] : tensor<99x3xf32> -> tensor<99xf32>
  %1 = q.reduce sum %x [0] : tensor<99x3xf32> -> tensor<3xf32>
  return %0, %1 : tensor<99xf32>, tensor<3xf32>
}
