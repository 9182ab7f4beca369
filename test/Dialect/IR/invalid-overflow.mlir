// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @pads_that_wrap(%x: tensor<6xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  // expected-error @+1 {{expected low pads within 2^48 of 0, got 9223372036854775807}}
  %0 = q.pad %x, %s low [9223372036854775807] high [9223372036854775807]
      : tensor<6xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_that_wraps(%x: tensor<6xf32>) {
  // expected-error @+1 {{expected strides within 2^48 of 0, got 4611686018427387905}}
  %0 = q.slice %x [0] [5] [4611686018427387905] : tensor<6xf32> -> tensor<5xf32>
  return
}

// -----

func.func @slice_whose_span_wraps(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected a span of at most 2^48, got 4294967297 steps of 4294967296}}
  %0 = q.slice %x [0] [4294967297] [4294967296] : tensor<?xf32> -> tensor<4294967297xf32>
  return
}

// -----

func.func @huge_splat() {
  // expected-error @+1 {{expected a splat of fewer than 2^31 elements}}
  %0 = q.constant dense<1.0> : tensor<100000000000000xf32>
  return
}

// -----

func.func @huge_window(%x: tensor<1x1x?xf32>) {
  // expected-error @+1 {{expected window sizes below 2^31, got [4294967296]}}
  %0 = q.pool max %x [4294967296] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x?xf32> -> tensor<1x1x?xf32>
  return
}
