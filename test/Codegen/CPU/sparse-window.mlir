// REQUIRES: x86
// RUN: q-run %s --verify --target=x86-64 | FileCheck %s

// The padded input has 2^64 elements, so no task may copy what a window spans.
// CHECK: verified
func.func @main(%x: tensor<1x1x1x4xui8>, %w: tensor<5x2x2x4xi8>) -> tensor<1x1x1x5xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 2147483647, 2147483647>,
                      pads = array<i64: 2147483647, 2147483647, 0, 0>, channels_last}
      : (tensor<1x1x1x4xui8>, tensor<5x2x2x4xi8>) -> tensor<1x1x1x5xi32>
  return %0 : tensor<1x1x1x5xi32>
}
