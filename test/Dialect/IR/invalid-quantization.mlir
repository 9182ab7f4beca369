// RUN: q-opt %s --split-input-file --verify-diagnostics

func.func @axis_out_of_range(%x: tensor<3xf32>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  // expected-error @+1 {{expected an axis below 1, got 1}}
  %0 = q.quantize %x, %s3, %z3 {axis = 1}
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<3xui8>
  return
}

// -----

func.func @negative_axis(%x: tensor<3xf32>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  // expected-error @+1 {{attribute 'axis' failed to satisfy constraint}}
  %0 = q.quantize %x, %s3, %z3 {axis = -1}
      : (tensor<3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<3xui8>
  return
}

// -----

func.func @vectors_without_axis(%x: tensor<3xui8>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  // expected-error @+1 {{expected a scale and a zero point of rank 0 without an axis, got ranks 1 and 1}}
  %0 = q.dequantize %x, %s3, %z3 : (tensor<3xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<3xf32>
  return
}

// -----

func.func @scalar_with_axis(%x: tensor<3xi32>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{expected a scale and a zero point of rank 1 with an axis, got ranks 1 and 0}}
  %0 = q.requantize %x, %s3, %z {axis = 0}
      : (tensor<3xi32>, tensor<3xf32>, tensor<ui8>) -> tensor<3xui8>
  return
}

// -----

func.func @scale_count(%x: tensor<?x4xf32>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  // expected-error @+1 {{expected the number of scales for axis 1 to be 4, got 3}}
  %0 = q.quantize %x, %s3, %z3 {axis = 1}
      : (tensor<?x4xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x4xui8>
  return
}

// -----

func.func @zero_point_count(%x: tensor<3xui8>, %p: tensor<2xui8>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  // expected-error @+1 {{expected the number of zero points for axis 0 to be 3, got 2}}
  %0 = q.dequantize %x, %s3, %p {axis = 0}
      : (tensor<3xui8>, tensor<3xf32>, tensor<2xui8>) -> tensor<3xf32>
  return
}

// -----

func.func @quantized_sign(%x: tensor<3xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{all of {zero_point, result} have same element type}}
  %0 = q.quantize %x, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<3xi8>
  return
}

// -----

func.func @dequantized_sign(%x: tensor<3xi8>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{all of {input, zero_point} have same element type}}
  %0 = q.dequantize %x, %s, %z : (tensor<3xi8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  return
}

// -----

func.func @requantized_sign(%x: tensor<3xi32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{all of {zero_point, result} have same element type}}
  %0 = q.requantize %x, %s, %z : (tensor<3xi32>, tensor<f32>, tensor<ui8>) -> tensor<3xi8>
  return
}

// -----

func.func @requantized_bytes(%x: tensor<3xi8>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{operand #0 must be ranked tensor of 32-bit signless integer}}
  %0 = q.requantize %x, %s, %z : (tensor<3xi8>, tensor<f32>, tensor<ui8>) -> tensor<3xui8>
  return
}

// -----

func.func @result_shape(%x: tensor<3xf32>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  // expected-error @+1 {{expected a result of type 'tensor<3xui8>', got 'tensor<?xui8>'}}
  %0 = q.quantize %x, %s, %z : (tensor<3xf32>, tensor<f32>, tensor<ui8>) -> tensor<?xui8>
  return
}

// -----

func.func @blocks_without_axis(%x: tensor<2x7xi8>, %s: tensor<2x3xf32>, %z: tensor<2x3xi8>) {
  // expected-error @+1 {{expected an axis for the blocks}}
  %0 = q.dequantize %x, %s, %z {block_size = 3}
      : (tensor<2x7xi8>, tensor<2x3xf32>, tensor<2x3xi8>) -> tensor<2x7xf32>
  return
}

// -----

func.func @huge_blocks(%x: tensor<2x7xi8>, %s: tensor<2x1xf32>, %z: tensor<2x1xi8>) {
  // expected-error @+1 {{expected a block size of at most 2^48}}
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 9223372036854775807}
      : (tensor<2x7xi8>, tensor<2x1xf32>, tensor<2x1xi8>) -> tensor<2x7xf32>
  return
}

// -----

func.func @flat_blocks(%x: tensor<2x7xi8>, %s: tensor<3xf32>, %z: tensor<3xi8>) {
  // expected-error @+1 {{expected a scale and a zero point of rank 2 with blocks, got ranks 1 and 1}}
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 3}
      : (tensor<2x7xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<2x7xf32>
  return
}

// -----

func.func @short_block_left_out(%x: tensor<2x7xi8>, %s: tensor<2x2xf32>, %z: tensor<2x2xi8>) {
  // expected-error @+1 {{expected the number of scales for axis 1 (block_size 3) to be 3, got 2}}
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 3}
      : (tensor<2x7xi8>, tensor<2x2xf32>, tensor<2x2xi8>) -> tensor<2x7xf32>
  return
}

// -----

func.func @saturate_to_integers(%x: tensor<?xf32>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @+1 {{expected an 8-bit float to saturate to, got 'i8'}}
  %0 = q.quantize %x, %s, %z {saturate} : (tensor<?xf32>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  return
}

// -----

func.func @scale_of_another_type(%x: tensor<?xf16>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @+1 {{all of {input, scale} have same element type}}
  %0 = q.quantize %x, %s, %z : (tensor<?xf16>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  return
}

// -----

func.func @exponents_are_no_storage(%x: tensor<?xf32>, %s: tensor<f32>, %z: tensor<f8E8M0FNU>) {
  // expected-error @+1 {{must be ranked tensor of integer of at most 32 bits or float of at most 8 values}}
  %0 = q.quantize %x, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<f8E8M0FNU>) -> tensor<?xf8E8M0FNU>
  return
}

// -----

func.func @dequantize_to_f64(%x: tensor<?xi8>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @+1 {{result #0 must be}}
  %0 = q.dequantize %x, %s, %z : (tensor<?xi8>, tensor<f32>, tensor<i8>) -> tensor<?xf64>
  return
}

// -----

func.func @requantize_to_32_bits(%x: tensor<?xi32>, %s: tensor<f32>, %z: tensor<i32>) {
  // expected-error @+1 {{must be ranked tensor of integer of at most 16 bits values}}
  %0 = q.requantize %x, %s, %z : (tensor<?xi32>, tensor<f32>, tensor<i32>) -> tensor<?xi32>
  return
}
