// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @vector_input(%x: tensor<3xf32>, %w: tensor<3x2xf32>) {
  // expected-error @+1 {{expected an input of rank 2 or more and weights of rank 2 or the input's, got ranks 1 and 2}}
  %0 = q.matmul %x, %w : (tensor<3xf32>, tensor<3x2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @weight_rank(%x: tensor<2x3xf32>, %w: tensor<1x3x2xf32>) {
  // expected-error @+1 {{got ranks 2 and 3}}
  %0 = q.matmul %x, %w : (tensor<2x3xf32>, tensor<1x3x2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @float_times_bytes(%x: tensor<3x3xf32>, %w: tensor<3x3xi8>) {
  // expected-error @+1 {{expected floats of one type giving that or f32, or bytes giving i32, got 'f32' and 'i8' giving 'f32'}}
  %0 = q.matmul %x, %w : (tensor<3x3xf32>, tensor<3x3xi8>) -> tensor<3x3xf32>
  return
}

// -----

func.func @bytes_giving_floats(%x: tensor<3x3xi8>) {
  // expected-error @+1 {{got 'i8' and 'i8' giving 'f32'}}
  %0 = q.matmul %x, %x : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xf32>
  return
}

// -----

func.func @widening_floats(%x: tensor<3x3xf32>) {
  // expected-error @+1 {{got 'f32' and 'f32' giving 'f64'}}
  %0 = q.matmul %x, %x : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf64>
  return
}

// -----

func.func @input_zero_point_sign(%x: tensor<3x3xi8>) {
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{expected a scalar 'i8' as the input's zero point, got 'tensor<ui8>'}}
  %0 = q.matmul %x minus %z : tensor<ui8>, %x : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  return
}

// -----

func.func @input_zero_point_rank(%x: tensor<3x3xui8>) {
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  // expected-error @+1 {{expected a scalar 'ui8' as the input's zero point, got 'tensor<3xui8>'}}
  %0 = q.matmul %x minus %z3 : tensor<3xui8>, %x
      : (tensor<3x3xui8>, tensor<3x3xui8>) -> tensor<3x3xi32>
  return
}

// -----

func.func @weight_zero_point_sign(%x: tensor<3x3xi8>) {
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{expected a scalar or vector of 'i8' as the weights' zero point, got 'tensor<ui8>'}}
  %0 = q.matmul %x, %x minus %z : tensor<ui8> : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  return
}

// -----

func.func @weight_zero_point_rank(%x: tensor<3x3xi8>) {
  // expected-error @+1 {{as the weights' zero point, got 'tensor<3x3xi8>'}}
  %0 = q.matmul %x, %x minus %x : tensor<3x3xi8>
      : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  return
}

// -----

func.func @weight_zero_point_count(%x: tensor<2x2xui8>) {
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  // expected-error @+1 {{expected the number of weight zero points to be 2, got 3}}
  %0 = q.matmul %x, %x minus %z3 : tensor<3xui8>
      : (tensor<2x2xui8>, tensor<2x2xui8>) -> tensor<2x2xi32>
  return
}

// -----

func.func @batch(%x: tensor<2x3x3xf32>, %w: tensor<1x3x3xf32>) {
  // expected-error @+1 {{expected axis 0 of the weights to be 2, got 1}}
  %0 = q.matmul %x, %w : (tensor<2x3x3xf32>, tensor<1x3x3xf32>) -> tensor<2x3x3xf32>
  return
}

// -----

func.func @depth(%x: tensor<?x3xf32>, %w: tensor<4x3xf32>) {
  // expected-error @+1 {{expected the number of rows in the weights to be 3, got 4}}
  %0 = q.matmul %x, %w : (tensor<?x3xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  return
}

// -----

func.func @no_spatial_axis(%x: tensor<3x3xf32>) {
  // expected-error @+1 {{expected an input of rank 3 or more, got 2}}
  %0 = q.conv %x, %x {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}

// -----

func.func @attribute_lengths(%x: tensor<1x1x3xf32>) {
  // expected-error @+1 {{expected 1 strides, 1 dilations and 2 pads, got 1, 1 and 1}}
  %0 = q.conv %x, %x {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0>}
      : (tensor<1x1x3xf32>, tensor<1x1x3xf32>) -> tensor<1x1x3xf32>
  return
}

// -----

func.func @huge_stride(%x: tensor<1x1x3xf32>) {
  // expected-error @+1 {{expected strides, dilations and pads below 2^31, got 2147483648}}
  %0 = q.conv %x, %x {strides = array<i64: 2147483648>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x1x3xf32>, tensor<1x1x3xf32>) -> tensor<1x1x3xf32>
  return
}

// -----

func.func @zero_stride(%x: tensor<1x1x3xf32>) {
  // expected-error @+1 {{attribute 'strides' failed to satisfy constraint}}
  %0 = q.conv %x, %x {strides = array<i64: 0>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x1x3xf32>, tensor<1x1x3xf32>) -> tensor<1x1x3xf32>
  return
}

// -----

func.func @negative_pad(%x: tensor<1x1x3xf32>) {
  // expected-error @+1 {{attribute 'pads' failed to satisfy constraint}}
  %0 = q.conv %x, %x {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: -1, 0>}
      : (tensor<1x1x3xf32>, tensor<1x1x3xf32>) -> tensor<1x1x3xf32>
  return
}

// -----

func.func @filter_rank(%x: tensor<1x1x3xf32>, %w: tensor<1x1xf32>) {
  // expected-error @+1 {{expected weights of rank 3, got 2}}
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x1x3xf32>, tensor<1x1xf32>) -> tensor<1x1x3xf32>
  return
}

// -----

func.func @dynamic_groups(%x: tensor<1x2x3xf32>, %w: tensor<?x1x1xf32>) {
  // expected-error @+1 {{expected grouped weights of a static shape, got 'tensor<?x1x1xf32>'}}
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2}
      : (tensor<1x2x3xf32>, tensor<?x1x1xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @uneven_groups(%x: tensor<1x2x3xf32>, %w: tensor<3x1x1xf32>) {
  // expected-error @+1 {{expected a multiple of 2 filters, got 3}}
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2}
      : (tensor<1x2x3xf32>, tensor<3x1x1xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @channels(%x: tensor<1x3x3xf32>, %w: tensor<2x2x1xf32>) {
  // expected-error @+1 {{expected the number of input channels to be 4, got 3}}
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2}
      : (tensor<1x3x3xf32>, tensor<2x2x1xf32>) -> tensor<1x3x3xf32>
  return
}

// -----

func.func @empty_window(%x: tensor<1x1x3xf32>, %w: tensor<1x1x0xf32>) {
  // expected-error @+1 {{expected the window's size to be at least 1, got 0}}
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x1x3xf32>, tensor<1x1x0xf32>) -> tensor<1x1x3xf32>
  return
}

// -----

func.func @wide_window(%x: tensor<1x3x1xf32>) {
  // expected-error @+1 {{expected the padded size of axis 1 to be at least 5, got 4}}
  %0 = q.conv %x, %x {strides = array<i64: 1>, dilations = array<i64: 2>, pads = array<i64: 1, 0>, channels_last}
      : (tensor<1x3x1xf32>, tensor<1x3x1xf32>) -> tensor<1x3x1xf32>
  return
}

// -----

func.func @result_shape(%x: tensor<?x1x8xf32>, %w: tensor<2x1x3xf32>) {
  // expected-error @+1 {{expected a result of type 'tensor<?x2x4xf32>', got 'tensor<?x2x5xf32>'}}
  %0 = q.conv %x, %w {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : (tensor<?x1x8xf32>, tensor<2x1x3xf32>) -> tensor<?x2x5xf32>
  return
}

// -----

func.func @two_kinds_of_half(%x: tensor<3x3xf16>, %w: tensor<3x3xbf16>) {
  // expected-error @+1 {{expected floats of one type giving that or f32, or bytes giving i32, got 'f16' and 'bf16' giving 'f32'}}
  %0 = q.matmul %x, %w : (tensor<3x3xf16>, tensor<3x3xbf16>) -> tensor<3x3xf32>
  return
}

// -----

func.func @halves_giving_f64(%x: tensor<3x3xf16>) {
  // expected-error @+1 {{expected floats of one type giving that or f32, or bytes giving i32, got 'f16' and 'f16' giving 'f64'}}
  %0 = q.matmul %x, %x : (tensor<3x3xf16>, tensor<3x3xf16>) -> tensor<3x3xf64>
  return
}

// -----

func.func @narrow_sums(%x: tensor<3x3xbf16>) {
  // expected-error @+1 {{result #0 must be}}
  %0 = q.matmul %x, %x : (tensor<3x3xbf16>, tensor<3x3xbf16>) -> tensor<3x3xbf16>
  return
}

// -----

func.func @four_bit_factors(%x: tensor<3x3xi4>) {
  // expected-error @+1 {{operand #0 must be}}
  %0 = q.matmul %x, %x : (tensor<3x3xi4>, tensor<3x3xi4>) -> tensor<3x3xi32>
  return
}

// -----

func.func @blocks_of_a_vector(%x: tensor<32xf32>, %w: tensor<32x4xui4>, %s: tensor<2x4xf32>, %z: tensor<2x4xui4>) {
  // expected-error @+1 {{expected an input of rank 2 or more, got 1}}
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 16} : (tensor<32xf32>, tensor<32x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<4xf32>
  return
}

// -----

func.func @bytes_without_scales(%x: tensor<2x32xi8>, %w: tensor<32x4xui4>, %s: tensor<2x4xf32>, %z: tensor<2x4xui4>) {
  // expected-error @+1 {{expected an input scale for bytes, and only for those}}
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 16} : (tensor<2x32xi8>, tensor<32x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<2x4xf32>
  return
}

// -----

func.func @dynamic_blocks(%x: tensor<2x32xf32>, %w: tensor<?x4xui4>, %s: tensor<2x4xf32>, %z: tensor<2x4xui4>) {
  // expected-error @+1 {{expected weights of a static shape}}
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 16} : (tensor<2x32xf32>, tensor<?x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<2x4xf32>
  return
}

// -----

func.func @partial_block(%x: tensor<2x32xf32>, %w: tensor<32x4xui4>, %s: tensor<2x4xf32>, %z: tensor<2x4xui4>) {
  // expected-error @+1 {{the remainder after whole blocks}}
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 12} : (tensor<2x32xf32>, tensor<32x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>) -> tensor<2x4xf32>
  return
}

// -----

func.func @too_few_scales(%x: tensor<2x32xf32>, %w: tensor<32x4xui4>, %s: tensor<1x4xf32>, %z: tensor<1x4xui4>) {
  // expected-error @+1 {{scale}}
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 16} : (tensor<2x32xf32>, tensor<32x4xui4>, tensor<1x4xf32>, tensor<1x4xui4>) -> tensor<2x4xf32>
  return
}

// -----

func.func @too_few_input_scales(%x: tensor<2x32xi8>, %w: tensor<32x4xui4>, %s: tensor<2x4xf32>, %z: tensor<2x4xui4>, %xs: tensor<2x1xf32>) {
  // expected-error @+1 {{input scale}}
  %0 = q.block_matmul %x, %w, %s, %z, %xs {block_size = 16} : (tensor<2x32xi8>, tensor<32x4xui4>, tensor<2x4xf32>, tensor<2x4xui4>, tensor<2x1xf32>) -> tensor<2x4xf32>
  return
}
