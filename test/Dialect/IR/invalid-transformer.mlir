// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @norm_of_nothing(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected at least one axis}}
  %0 = q.norm %x [] {epsilon = 0.0 : f32} : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @norm_axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected increasing axes below 1}}
  %0 = q.norm %x [1] {epsilon = 0.0 : f32} : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @rotary_scalar(%x: tensor<f32>) {
  // expected-error @+1 {{expected an input of rank 1 or more}}
  %0 = q.rotary %x, %x, %x : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @rotary_rank(%x: tensor<?x4xf32>, %c: tensor<4xf32>) {
  // expected-error @+1 {{expected the cosines to have rank 2, got 1}}
  %0 = q.rotary %x, %c, %x : (tensor<?x4xf32>, tensor<4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return
}

// -----

func.func @rotary_odd(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected the remainder after whole pairs to be 0, got 1}}
  %0 = q.rotary %x, %x, %x : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @rotary_sines(%x: tensor<4xf32>, %s: tensor<2xf32>) {
  // expected-error @+1 {{expected axis 0 of the sines to be 4, got 2}}
  %0 = q.rotary %x, %x, %s : (tensor<4xf32>, tensor<4xf32>, tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----

!x = tensor<1x2x2x8xf32>
func.func @attention_rank(%x: !x, %end: tensor<2xi64>) {
  // expected-error @+1 {{expected the end to have rank 2, got 1}}
  %0 = q.attention %x, %x, %x end %end : tensor<2xi64> {scale = 1.0 : f32} : (!x, !x, !x) -> !x
  return
}

// -----

!x = tensor<1x2x2x?xf32>
func.func @attention_depth(%x: !x) {
  // expected-error @+1 {{expected static heads, groups and depths above 0}}
  %0 = q.attention %x, %x, %x {scale = 1.0 : f32} : (!x, !x, !x) -> !x
  return
}

// -----

!x = tensor<1x2x3x8xf32>
func.func @attention_groups(%x: !x) {
  // expected-error @+1 {{expected a number of groups that divides 3 heads, got 2}}
  %0 = q.attention %x, %x, %x {scale = 1.0 : f32} : (!x, !x, !x) -> !x
  return
}

// -----

!x = tensor<1x2x2x8xf32>
func.func @attention_values(%x: !x, %v: tensor<1x2x5x8xf32>) {
  // expected-error @+1 {{expected axis 2 of the values to be 2, got 5}}
  %0 = q.attention %x, %x, %v {scale = 1.0 : f32} : (!x, !x, tensor<1x2x5x8xf32>) -> !x
  return
}

// -----

!x = tensor<1x2x2x8xf32>
func.func @attention_bias(%x: !x) {
  // expected-error @+1 {{expected axis 3 of the bias to be 2, got 8}}
  %0 = q.attention %x, %x, %x bias %x : !x {scale = 1.0 : f32} : (!x, !x, !x) -> !x
  return
}
