// REQUIRES: x86
// RUN: q-run %s --verify --target=x86-64 --schedule=loops | FileCheck %s

// Padding a tensor that has no elements has nothing to copy.
// CHECK: verified
func.func @main(%x: tensor<5x0xf32>, %v: tensor<f32>) -> tensor<7x0xf32> {
  %0 = q.pad %x, %v low [1, 0] high [1, 0] : tensor<5x0xf32> -> tensor<7x0xf32>
  return %0 : tensor<7x0xf32>
}
