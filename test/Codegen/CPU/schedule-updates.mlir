// REQUIRES: x86
// RUN: q-opt %s --split-input-file --q-to-linalg --q-bufferize-calls --q-cpu-schedule-updates=target=x86-64-v3 | FileCheck %s

// CHECK-LABEL: func private @update_0(
// CHECK:         scf.forall
// CHECK:           vector.store {{.+}} vector<8xf32>
// CHECK-NOT:     tensor.insert
func.func @window(%x: tensor<2x?x64xf32> {q.cache}, %v: tensor<2x?x64xf32>, %at: tensor<2xi64>) -> tensor<2x?x64xf32> {
  %0 = q.update %x, %v, %at {axis = 1} : (tensor<2x?x64xf32>, tensor<2x?x64xf32>, tensor<2xi64>) -> tensor<2x?x64xf32>
  return %0 : tensor<2x?x64xf32>
}

// -----

// CHECK-LABEL: func @own_source(
// CHECK-NOT:     scf.forall
// CHECK:         tensor.insert
func.func @own_source(%x: tensor<?xf32> {q.cache}, %at: tensor<i64>) -> tensor<?xf32> {
  %0 = q.update %x, %x, %at {axis = 0} : (tensor<?xf32>, tensor<?xf32>, tensor<i64>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
