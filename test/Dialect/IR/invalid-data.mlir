// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @dim_axis(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected increasing axes below 1, got [1]}}
  %0 = q.dim %x, 1 : tensor<3xf32>
  return
}

// -----

func.func @size_count(%n: index) {
  // expected-error @+1 {{expected a result of type 'tensor<1xi64>', got 'tensor<2xi64>'}}
  %0 = q.from_sizes [%n] : tensor<2xi64>
  return
}

// -----

func.func @element_count(%x: tensor<6xf32>) {
  // expected-error @+1 {{expected the number of elements to be 6, got 8}}
  %0 = q.reshape %x [2, 4] : tensor<6xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @negative_size(%x: tensor<6xf32>) {
  // expected-error @+1 {{expected the size of axis 0 to be at least 0, got -1}}
  %0 = q.reshape %x [-1] : tensor<6xf32> -> tensor<6xf32>
  return
}

// -----

func.func @movement_keeps_the_type(%x: tensor<6xf32>) {
  // expected-error @+1 {{all of {input, result} have same element type}}
  %0 = q.reshape %x [6] : tensor<6xf32> -> tensor<6xi32>
  return
}

// -----

func.func @permutation(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{expected a permutation of 2 axes, got [0, 0]}}
  %0 = q.transpose %x [0, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @broadcast_axis_count(%x: tensor<2xf32>) {
  // expected-error @+1 {{expected 1 axes, got 0}}
  %0 = q.broadcast %x [] to [2, 2] : tensor<2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @broadcast_cannot_transpose(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{expected increasing axes below 2, got [1, 0]}}
  %0 = q.broadcast %x [1, 0] to [2, 2] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @broadcast_cannot_stretch(%x: tensor<1xf32>) {
  // expected-error @+1 {{expected the size given to axis 0 to be 4, got 1}}
  %0 = q.broadcast %x [0] to [4] : tensor<1xf32> -> tensor<4xf32>
  return
}

// -----

func.func @too_many_elements(%x: tensor<f32>) {
  // expected-error @+1 {{expected at most 281474976710656 elements, got 'tensor<281474976710656x2xf32>'}}
  %0 = q.broadcast %x [] to [281474976710656, 2] : tensor<f32> -> tensor<281474976710656x2xf32>
  return
}

// -----

func.func @zero_stride(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected strides other than 0}}
  %0 = q.slice %x [0] [1] [0] : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @offset_count(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected 1 offsets, got 2}}
  %0 = q.slice %x [0, 0] [1] [1] : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @slice_size_count(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected 1 sizes, got 2}}
  %0 = q.slice %x [0] [1, 1] [1] : tensor<4xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @stride_count(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected 1 strides, got 2}}
  %0 = q.slice %x [0] [1] [1, 1] : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @before_the_start(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected the lowest index on axis 0 to be at least 0, got -1}}
  %0 = q.slice %x [3] [3] [-2] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @past_the_end(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected the highest index on axis 0 to be at most 3, got 4}}
  %0 = q.slice %x [0] [3] [2] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @low_pads(%x: tensor<4xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  // expected-error @+1 {{expected 1 low pads, got 2}}
  %0 = q.pad %x, %s low [0, 0] high [0] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @high_pads(%x: tensor<4xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  // expected-error @+1 {{expected 1 high pads, got 2}}
  %0 = q.pad %x, %s low [0] high [0, 0] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @gather_axis(%x: tensor<4xf32>, %i: tensor<4xi64>) {
  // expected-error @+1 {{expected increasing axes below 1, got [1]}}
  %0 = q.gather %x, %i {axis = 1} : (tensor<4xf32>, tensor<4xi64>) -> tensor<4xf32>
  return
}

// -----

func.func @gather_from_nothing(%x: tensor<0xf32>, %i: tensor<4xi64>) {
  // expected-error @+1 {{expected the size of the gathered axis to be at least 1, got 0}}
  %0 = q.gather %x, %i {axis = 0} : (tensor<0xf32>, tensor<4xi64>) -> tensor<4xf32>
  return
}

// -----

func.func @concat_rank(%x: tensor<4xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  // expected-error @+1 {{expected operand 1 to have rank 1, got 0}}
  %0 = q.concat %x, %s {axis = 0} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @concat_axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected increasing axes below 1, got [1]}}
  %0 = q.concat %x, %x {axis = 1} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @concat_sizes(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{expected axis 1 of operand 1 to be 3, got 4}}
  %0 = q.concat %x, %y {axis = 0} : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @missing_size_operand(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected 1 dynamic size values}}
  %0 = "q.reshape"(%x) <{static_sizes = array<i64: -9223372036854775808>}>
      : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @sparse_constant() {
  // expected-error @+1 {{expected a dense or dense_resource value}}
  %0 = q.constant sparse<[[0]], [1.0]> : tensor<4xf32>
  return
}

// -----

func.func @short_resource() {
  // expected-error @+1 {{expected resource 'short' to hold 'tensor<4xi8>', got 2 bytes}}
  %0 = q.constant dense_resource<short> : tensor<4xi8>
  return
}

{-# dialect_resources: { builtin: { short: "0x010000000102" } } #-}

// -----

func.func @encoding(%x: tensor<2x1xf32, "sparse">) {
  // expected-error @+1 {{expected no encoding}}
  %0 = q.transpose %x [1, 0] : tensor<2x1xf32, "sparse"> -> tensor<1x2xf32>
  return
}

// -----

func.func @pad_with_nothing(%x: tensor<2xf32>) {
  // expected-error @+1 {{expected either a value or a mode}}
  %0 = q.pad %x low [1] high [0] : tensor<2xf32> -> tensor<3xf32>
  return
}

// -----

func.func @reflection_of_nothing(%x: tensor<0xf32>) {
  // expected-error @+1 {{expected the size of axis 0 to be at least 1, got 0}}
  %0 = q.pad %x mode reflect low [1] high [0] : tensor<0xf32> -> tensor<1xf32>
  return
}

// -----

func.func @size_beyond_the_end(%x: tensor<2x2xi64>) {
  // expected-error @+1 {{expected a position below 4, got 4}}
  %0 = q.to_size %x, 4 : tensor<2x2xi64>
  return
}

// -----

func.func @size_from_unknown_shape(%x: tensor<?xi64>) {
  // expected-error @+1 {{operand #0 must be statically shaped}}
  %0 = q.to_size %x, 0 : tensor<?xi64>
  return
}

// -----

func.func @iota_count() {
  // expected-error @+1 {{expected a result of type 'tensor<3xi64>', got 'tensor<4xi64>'}}
  %0 = q.iota [3] : tensor<4xi64>
  return
}

// -----

func.func @negative_iota() {
  // expected-error @+1 {{at least 0, got -1}}
  %0 = q.iota [-1] : tensor<?xi64>
  return
}

// -----

func.func @iota_without_its_size() {
  // expected-error @+1 {{expected 1 dynamic size values}}
  %0 = "q.iota"() {static_sizes = array<i64: -9223372036854775808>} : () -> tensor<?xi64>
  return
}

// -----

func.func @negative_pad(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected the padding of axis 0 to be at least 0, got -1}}
  %0 = q.pad %x mode edge low [-1] high [2] : tensor<?xf32> -> tensor<?xf32>
  return
}

// -----

func.func @static_result_of_dynamic_pad(%x: tensor<3xf32>, %n: index) {
  // expected-error @+1 {{expected a result of type 'tensor<?xf32>', got 'tensor<5xf32>'}}
  %0 = q.pad %x mode edge low [%n] high [2] : tensor<3xf32> -> tensor<5xf32>
  return
}

// -----

func.func @batched_vector(%x: tensor<4xf32>, %i: tensor<2xi64>) {
  // expected-error @+1 {{expected a batched gather on the last of two or more axes, with indices of rank 1}}
  %0 = q.gather %x, %i {axis = 0, batched} : (tensor<4xf32>, tensor<2xi64>) -> tensor<2xf32>
  return
}

// -----

func.func @batched_first_axis(%x: tensor<4x4xf32>, %i: tensor<4x4xi64>) {
  // expected-error @+1 {{expected a batched gather on the last of two or more axes, with indices of rank 2}}
  %0 = q.gather %x, %i {axis = 0, batched} : (tensor<4x4xf32>, tensor<4x4xi64>) -> tensor<4x4xf32>
  return
}

// -----

func.func @batched_indices_rank(%x: tensor<4x4xf32>, %i: tensor<2xi64>) {
  // expected-error @+1 {{expected a batched gather on the last of two or more axes, with indices of rank 2}}
  %0 = q.gather %x, %i {axis = 1, batched} : (tensor<4x4xf32>, tensor<2xi64>) -> tensor<4x2xf32>
  return
}

// -----

func.func @batched_rows(%x: tensor<4x4xf32>, %i: tensor<3x2xi64>) {
  // expected-error @+1 {{expected axis 0 of the indices to be 4, got 3}}
  %0 = q.gather %x, %i {axis = 1, batched} : (tensor<4x4xf32>, tensor<3x2xi64>) -> tensor<3x2xf32>
  return
}

// -----

func.func @scatter_into_scalar(%x: tensor<f32>, %i: tensor<1xi64>, %v: tensor<f32>) {
  // expected-error @+1 {{expected an input of rank 1 or more}}
  %0 = q.scatter %x, %i, %v : (tensor<f32>, tensor<1xi64>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @scatter_mean(%x: tensor<3xf32>, %i: tensor<1xi64>, %v: tensor<1xf32>) {
  // expected-error @+1 {{expected a kind other than mean}}
  %0 = q.scatter mean %x, %i, %v : (tensor<3xf32>, tensor<1xi64>, tensor<1xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @scatter_sum_of_booleans(%x: tensor<3xi1>, %i: tensor<1xi64>, %v: tensor<1xi1>) {
  // expected-error @+1 {{cannot reduce 'i1'}}
  %0 = q.scatter sum %x, %i, %v : (tensor<3xi1>, tensor<1xi64>, tensor<1xi1>) -> tensor<3xi1>
  return
}

// -----

func.func @scatter_matrix_of_indices(%x: tensor<3xf32>, %i: tensor<1x1xi64>, %v: tensor<1xf32>) {
  // expected-error @+1 {{indices to have rank 1}}
  %0 = q.scatter %x, %i, %v : (tensor<3xf32>, tensor<1x1xi64>, tensor<1xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @scatter_rank_of_values(%x: tensor<3xf32>, %i: tensor<1xi64>, %v: tensor<1x1xf32>) {
  // expected-error @+1 {{values to have rank 1}}
  %0 = q.scatter %x, %i, %v : (tensor<3xf32>, tensor<1xi64>, tensor<1x1xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @scatter_too_few_values(%x: tensor<3xf32>, %i: tensor<2xi64>, %v: tensor<1xf32>) {
  // expected-error @+1 {{to be 2, got 1}}
  %0 = q.scatter %x, %i, %v : (tensor<3xf32>, tensor<2xi64>, tensor<1xf32>) -> tensor<3xf32>
  return
}
