// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @arity(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected 2 operands for add, got 1}}
  %0 = q.elementwise add %x : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @floats_only(%x: tensor<3xi32>) {
  // expected-error @+1 {{cannot apply exp to 'i32'}}
  %0 = q.elementwise exp %x : (tensor<3xi32>) -> tensor<3xi32>
  return
}

// -----

func.func @integers_only(%x: tensor<3xf32>) {
  // expected-error @+1 {{cannot apply xor to 'f32'}}
  %0 = q.elementwise xor %x, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @numbers_only(%x: tensor<3xi1>) {
  // expected-error @+1 {{cannot apply add to 'i1'}}
  %0 = q.elementwise add %x, %x : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  return
}

// -----

func.func @mixed_signs(%x: tensor<3xi8>, %y: tensor<3xui8>) {
  // expected-error @+1 {{expected operand 0 to hold 'ui8', got 'i8'}}
  %0 = q.elementwise add %x, %y : (tensor<3xi8>, tensor<3xui8>) -> tensor<3xi8>
  return
}

// -----

func.func @condition(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected operand 0 to hold 'i1', got 'f32'}}
  %0 = q.elementwise select %x, %x, %x
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @implicit_broadcast(%x: tensor<3xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  // expected-error @+1 {{expected operand 1 to have rank 1, got 0}}
  %0 = q.elementwise mul %x, %s : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----

func.func @comparison_result(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected the result to hold 'i1', got 'f32'}}
  %0 = q.elementwise less %x, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @sizes(%x: tensor<?x3xf32>, %y: tensor<?x1xf32>) {
  // expected-error @+1 {{expected axis 1 of operand 1 to be 3, got 1}}
  %0 = q.elementwise add %x, %y : (tensor<?x3xf32>, tensor<?x1xf32>) -> tensor<?x3xf32>
  return
}

// -----

func.func @result_takes_the_known_size(%x: tensor<?xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{expected a result of type 'tensor<3xf32>', got 'tensor<?xf32>'}}
  %0 = q.elementwise add %x, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @cast_shape(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected a result of type 'tensor<3xi8>', got 'tensor<4xi8>'}}
  %0 = q.cast %x : tensor<3xf32> -> tensor<4xi8>
  return
}

// -----

func.func @arithmetic_on_fp8(%x: tensor<?xf8E5M2>) {
  // expected-error @+1 {{cannot apply neg to 'f8E5M2'}}
  %0 = q.elementwise neg %x : (tensor<?xf8E5M2>) -> tensor<?xf8E5M2>
  return
}

// -----

func.func @comparison_of_four_bits(%x: tensor<?xui4>) {
  // expected-error @+1 {{cannot apply less_equal to 'ui4'}}
  %0 = q.elementwise less_equal %x, %x : (tensor<?xui4>, tensor<?xui4>) -> tensor<?xi1>
  return
}

// -----

func.func @saturate_to_half(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected an 8-bit float to saturate to, got 'f16'}}
  %0 = q.cast %x saturate : tensor<?xf32> -> tensor<?xf16>
  return
}

// -----

func.func @fp4_always_saturates(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected an 8-bit float to saturate to, got 'f4E2M1FN'}}
  %0 = q.cast %x saturate : tensor<?xf32> -> tensor<?xf4E2M1FN>
  return
}

// -----

func.func @missing_rounding(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected a rounding for f8E8M0FNU, and only for that}}
  %0 = q.cast %x : tensor<?xf32> -> tensor<?xf8E8M0FNU>
  return
}

// -----

func.func @needless_rounding(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected a rounding for f8E8M0FNU, and only for that}}
  %0 = q.cast %x round up : tensor<?xf32> -> tensor<?xf8E5M2>
  return
}

// -----

func.func @unknown_float(%x: tensor<?xf32>) {
  // expected-error @+1 {{result #0 must be ranked tensor of number or boolean values}}
  %0 = q.cast %x : tensor<?xf32> -> tensor<?xf6E2M3FN>
  return
}

// -----

func.func @bitcast_to_other_width(%x: tensor<3xf32>) {
  // expected-error @+1 {{expected types of one width, got 'f32' and 'i16'}}
  %0 = q.bitcast %x : tensor<3xf32> -> tensor<3xi16>
  return
}

// -----

func.func @shifted_booleans(%x: tensor<3xi1>) {
  // expected-error @+1 {{cannot apply shift_left to 'i1'}}
  %0 = q.elementwise shift_left %x, %x : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  return
}
