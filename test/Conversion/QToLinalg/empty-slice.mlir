// RUN: q-opt %s --convert-q-to-linalg | FileCheck %s
// RUN: %{run-everywhere} %s --input-shape=4 --input-shape=0

// A slice of unknown size may be empty, and so may start at the end.
// CHECK-LABEL: func @main(
// CHECK-NOT:     q.slice
func.func @main(%x: tensor<4xf32>, %like: tensor<?xf32>) -> tensor<?xf32> {
  %n = q.dim %like, 0 : tensor<?xf32>
  %0 = q.slice %x [4] [%n] [1] : tensor<4xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
