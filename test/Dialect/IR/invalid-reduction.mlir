// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @no_axes(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected at least one axis}}
  %0 = q.reduce sum %x [] : tensor<3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @unsorted_axes(%x: tensor<3x3xf32>) {
  // expected-error @+1 {{expected increasing axes below 2, got [1, 0]}}
  %0 = q.reduce sum %x [1, 0] : tensor<3x3xf32> -> tensor<f32>
  return
}

// -----

func.func @repeated_axis(%x: tensor<3x3xf32>) {
  // expected-error @+1 {{expected increasing axes below 2, got [1, 1]}}
  %0 = q.reduce sum %x [1, 1] : tensor<3x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @integer_mean(%x: tensor<3xi32>) {
  // expected-error @+1 {{expected floats for a mean, got 'i32'}}
  %0 = q.reduce mean %x [0] : tensor<3xi32> -> tensor<i32>
  return
}

// -----

func.func @kept_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected a result of type 'tensor<2xf32>', got 'tensor<2x1xf32>'}}
  %0 = q.reduce max %x [1] : tensor<2x3xf32> -> tensor<2x1xf32>
  return
}

// -----

func.func @pool_rank(%x: tensor<3x3xf32>) {
  // expected-error @+1 {{expected an input of rank 3 or more, got 2}}
  %0 = q.pool max %x [1] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<3x3xf32> -> tensor<3x3xf32>
  return
}

// -----

func.func @window_rank(%x: tensor<1x1x3xf32>) {
  // expected-error @+1 {{expected a window of 1 sizes, got 2}}
  %0 = q.pool max %x [1, 1] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x3xf32> -> tensor<1x1x3xf32>
  return
}

// -----

func.func @integer_pool_mean(%x: tensor<1x1x3xui8>) {
  // expected-error @+1 {{expected floats for a mean, got 'ui8'}}
  %0 = q.pool mean %x [1] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x3xui8> -> tensor<1x1x3xui8>
  return
}

// -----

func.func @wide_window(%x: tensor<1x1x3xf32>) {
  // expected-error @+1 {{expected the padded size of axis 2 to be at least 4, got 3}}
  %0 = q.pool max %x [4] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x3xf32> -> tensor<1x1x3xf32>
  return
}

// -----

func.func @softmax_without_axes(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected at least one axis}}
  %0 = q.softmax %x [] : tensor<3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @softmax_negative_axis(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected increasing axes below 1, got [-1]}}
  %0 = q.softmax %x [-1] : tensor<3xf32> -> tensor<3xf32>
  return
}

// -----

// A window of only padding would have no value that floats and integers agree on.
func.func @pool_of_nothing(%x: tensor<1x1x0xf32>) {
  // expected-error @+1 {{expected the size of axis 2 to be at least 1, got 0}}
  %0 = q.pool max %x [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : tensor<1x1x0xf32> -> tensor<1x1x1xf32>
  return
}

// -----

func.func @sort_scalar(%x: tensor<f32>) {
  // expected-error @+1 {{expected an input of rank 1 or more}}
  %0 = q.sort %x [1] : tensor<f32> -> tensor<1xi64>
  return
}

// -----

func.func @sort_too_many(%x: tensor<?x3xf32>) {
  // expected-error @+1 {{expected the number of elements to take to be at most 3, got 4}}
  %0 = q.sort %x [4] : tensor<?x3xf32> -> tensor<?x4xi64>
  return
}

// -----

func.func @sort_negative_count(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected the number of elements to take to be at least 0, got -1}}
  %0 = q.sort %x [-1] : tensor<?xf32> -> tensor<?xi64>
  return
}

// -----

func.func @sort_fp8(%x: tensor<3xf8E5M2>) {
  // expected-error @+1 {{operand #0 must be ranked tensor of number values}}
  %0 = q.sort %x [1] : tensor<3xf8E5M2> -> tensor<1xi64>
  return
}

// -----

func.func @scan_of_scalar(%x: tensor<f32>) {
  // expected-error @+1 {{expected an input of rank 1 or more}}
  %0 = q.scan sum %x : tensor<f32> -> tensor<f32>
  return
}

// -----

func.func @running_mean(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected a kind other than mean}}
  %0 = q.scan mean %x : tensor<3xf32> -> tensor<3xf32>
  return
}
