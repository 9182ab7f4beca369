// RUN: q-opt %s --q-resolve-sizes=element-limit=1024 --split-input-file --verify-diagnostics | FileCheck %s
// RUN: q-opt %s --q-resolve-sizes --split-input-file | not grep 'too many'

// CHECK-LABEL: func @equal_counts_are_checked_once(
// CHECK:         cf.assert {{.+}}a tensor has too many elements for the target, which takes at most 1023
// CHECK-NOT:     too many
// CHECK:         return
func.func @equal_counts_are_checked_once(%x: tensor<?xf32>, %y: tensor<f32>) -> tensor<?x3xf32> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %0 = q.broadcast %x [0] to [%n, 3] : tensor<?xf32> -> tensor<?x3xf32>
  %1 = q.broadcast %y [] to [%n, 3] : tensor<f32> -> tensor<?x3xf32>
  %2 = q.elementwise add %0, %1 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @nothing_grows_too_far(
// CHECK-NOT:     cf.assert
func.func @nothing_grows_too_far(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<960xi64>) {
  %0 = q.elementwise neg %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = q.iota [960] : tensor<960xi64>
  return %0, %1 : tensor<?xf32>, tensor<960xi64>
}

// -----

func.func @known_size() -> tensor<1024xi64> {
  // expected-error @+1 {{a tensor has too many elements for the target, which takes at most 1023}}
  %0 = q.iota [1024] : tensor<1024xi64>
  return %0 : tensor<1024xi64>
}
