// REQUIRES: x86
// RUN: q-opt %s --q-to-linalg --q-cpu-pack-weights=target=cascadelake --q-gather-weights --q-bufferize-calls \
// RUN:   --q-cpu-schedule-packing --split-input-file | FileCheck %s

// Four rows share each lane, and the last step has only two.
// CHECK-LABEL: func private @matmul_0_pack(
// CHECK:         scf.forall
// CHECK:           scf.for
// CHECK-COUNT-4:     vector.load {{.+}} vector<16xi8>
// CHECK:             vector.store {{.+}} vector<64xi8>
// CHECK-COUNT-2:   vector.load {{.+}} vector<16xi8>
// CHECK-NOT:       vector.load
// CHECK:           vector.store {{.+}} vector<64xi8>
func.func @main(%x: tensor<?x3x10xui8>, %w: tensor<?x10x16xi8>) -> tensor<?x3x16xi32> {
  %0 = q.matmul %x, %w : (tensor<?x3x10xui8>, tensor<?x10x16xi8>) -> tensor<?x3x16xi32>
  return %0 : tensor<?x3x16xi32>
}

// -----

// CHECK-LABEL: func private @conv_0_pack(
// CHECK-NOT:     scf.forall
// CHECK:         linalg.generic
func.func @main(%x: tensor<1x9x8xui8>, %w: tensor<16x3x8xi8>) -> tensor<1x7x16xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, channels_last}
      : (tensor<1x9x8xui8>, tensor<16x3x8xi8>) -> tensor<1x7x16xi32>
  return %0 : tensor<1x7x16xi32>
}
