// RUN: q-opt %s --convert-q-to-linalg --split-input-file --verify-diagnostics

func.func @softmax(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{failed to legalize operation 'q.softmax'}}
  %0 = q.softmax %x [0] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @weight_zero_point(%x: tensor<2x2x2xi8>, %z: tensor<i8>) -> tensor<2x2x1xi32> {
  // expected-error @+1 {{failed to legalize operation 'q.conv'}}
  %0 = q.conv %x, %x minus %z : tensor<i8> {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<2x2x2xi8>, tensor<2x2x2xi8>) -> tensor<2x2x1xi32>
  return %0 : tensor<2x2x1xi32>
}

// -----

func.func @narrow_sum(%x: tensor<4xbf16>) -> tensor<bf16> {
  // expected-error @+1 {{failed to legalize operation 'q.reduce'}}
  %0 = q.reduce sum %x [0] : tensor<4xbf16> -> tensor<bf16>
  return %0 : tensor<bf16>
}
