// RUN: q-opt %s --q-outline-kernels --split-input-file | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-outline-kernels --inline=default-pipeline='' -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/layout.mlir --q-outline-kernels --inline=default-pipeline='' -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/layout.mlir --input-shape=2x3x4x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x3x4x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @feeders_and_tail_join(
// CHECK:         %[[Y:.+]] = call @conv_0(
// CHECK-NEXT:    return %[[Y]]
// CHECK:         func private @conv_0({{.+}} attributes {q.kernel}
// CHECK-NEXT:    q.constant dense<0> : tensor<i8>
// CHECK-NEXT:    q.pad
// CHECK-NEXT:    q.conv
// CHECK-NEXT:    q.broadcast
// CHECK-NEXT:    q.elementwise add
// CHECK-NEXT:    q.requantize
// CHECK-NEXT:    return
func.func @feeders_and_tail_join(%x: tensor<?x3x4xui8>, %w: tensor<3x3x3xi8>, %bias: tensor<3xi32>,
    %n: index) -> tensor<?x3x4xi8> {
  %z = q.constant dense<3> : tensor<ui8>
  %s = q.constant dense<0.5> : tensor<f32>
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.pad %x, %z low [0, 0, 1] high [0, 0, 1] : tensor<?x3x4xui8> -> tensor<?x3x6xui8>
  %1 = q.conv %0, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x3x6xui8>, tensor<3x3x3xi8>) -> tensor<?x3x4xi32>
  %2 = q.broadcast %bias [1] to [%n, 3, 4] : tensor<3xi32> -> tensor<?x3x4xi32>
  %3 = q.elementwise add %1, %2 : (tensor<?x3x4xi32>, tensor<?x3x4xi32>) -> tensor<?x3x4xi32>
  %4 = q.requantize %3, %s, %z0 : (tensor<?x3x4xi32>, tensor<f32>, tensor<i8>) -> tensor<?x3x4xi8>
  return %4 : tensor<?x3x4xi8>
}

// -----

// CHECK-LABEL: func @equal_layers_share_a_kernel(
// CHECK:         call @matmul_0(%arg0,
// CHECK-NEXT:    call @matmul_0(
// CHECK-NEXT:    call @matmul_1(
// CHECK-NEXT:    return
func.func @equal_layers_share_a_kernel(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %a = q.constant dense<1.0> : tensor<3x3xf32>
  %b = q.constant dense<2.0> : tensor<3x3xf32>
  %0 = q.matmul %x, %a : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  %1 = q.elementwise tanh %0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %2 = q.matmul %1, %b : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  %3 = q.elementwise tanh %2 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %4 = q.matmul %3, %b : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  %5 = q.elementwise exp %4 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %5 : tensor<?x3xf32>
}

// -----

// CHECK-LABEL: func @tail_joins_the_latest_head(
// CHECK-NEXT:    %[[FIRST:.+]] = call @matmul_0(%arg0)
// CHECK-NEXT:    call @matmul_1(%arg0, %[[FIRST]])
// CHECK-NEXT:    return
func.func @tail_joins_the_latest_head(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = q.matmul %x, %x : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %1 = q.matmul %x, %x : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %2 = q.elementwise add %1, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %2 : tensor<3x3xf32>
}

// -----

// CHECK-LABEL: func @costly_input_is_stored(
// CHECK-NEXT:    call @elementwise_0(%arg0)
// CHECK-NEXT:    call @matmul_1(
func.func @costly_input_is_stored(%x: tensor<3x3xf32>, %w: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = q.elementwise exp %x : (tensor<3x3xf32>) -> tensor<3x3xf32>
  %1 = q.matmul %0, %w : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// -----

// CHECK-LABEL: func @weights_are_stored(
// CHECK-NEXT:    call @dequantize_0(
// CHECK-NEXT:    call @matmul_1(
func.func @weights_are_stored(%x: tensor<3x3xf32>, %w: tensor<3x3xi8>, %scale: tensor<f32>,
    %p: tensor<i8>) -> tensor<3x3xf32> {
  %0 = q.dequantize %w, %scale, %p : (tensor<3x3xi8>, tensor<f32>, tensor<i8>) -> tensor<3x3xf32>
  %1 = q.matmul %x, %0 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// -----

// CHECK-LABEL: func @cheap_value_is_recomputed(
// CHECK-NEXT:    call @elementwise_0(%arg0)
// CHECK-NEXT:    call @elementwise_1(%arg0)
func.func @cheap_value_is_recomputed(%x: tensor<?xi8>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = q.cast %x : tensor<?xi8> -> tensor<?xf32>
  %1 = q.elementwise exp %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = q.elementwise tanh %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1, %2 : tensor<?xf32>, tensor<?xf32>
}

// -----

// CHECK-LABEL: func @costly_value_is_shared(
// CHECK-NEXT:    %[[ROOT:.+]] = call @elementwise_0(%arg0)
// CHECK-NEXT:    call @elementwise_1(%[[ROOT]])
// CHECK-NEXT:    call @elementwise_2(%[[ROOT]])
func.func @costly_value_is_shared(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = q.elementwise sqrt %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = q.elementwise exp %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = q.elementwise tanh %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1, %2 : tensor<?xf32>, tensor<?xf32>
}

// -----

// CHECK-LABEL: func @reshapes_and_sizes_stay(
// CHECK-NEXT:    q.dim
// CHECK-NEXT:    call @elementwise_0(
// CHECK-NEXT:    q.reshape
// CHECK-NEXT:    call @concat_1(
// CHECK-NEXT:    call @elementwise_2(
func.func @reshapes_and_sizes_stay(%x: tensor<?x4xf32>) -> tensor<?x2x2xf32> {
  %n = q.dim %x, 0 : tensor<?x4xf32>
  %0 = q.elementwise exp %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = q.reshape %0 [%n, 2, 2] : tensor<?x4xf32> -> tensor<?x2x2xf32>
  %2 = q.concat %1, %1 {axis = 0} : (tensor<?x2x2xf32>, tensor<?x2x2xf32>) -> tensor<?x2x2xf32>
  %3 = q.elementwise exp %2 : (tensor<?x2x2xf32>) -> tensor<?x2x2xf32>
  return %3 : tensor<?x2x2xf32>
}

// -----

// CHECK-LABEL: func @kernel_name_is_taken(
// CHECK-NEXT:    call @elementwise_0_{{[0-9]+}}(
func.func @kernel_name_is_taken(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = q.elementwise exp %x : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func private @elementwise_0()

// -----

// A sort reads each element many times, and writes its result out of order.
// CHECK-LABEL: func @sort_stands_alone(
// CHECK-NEXT:    call @
// CHECK-NEXT:    call @sort_
// CHECK-NEXT:    call @
// CHECK-NEXT:    return
func.func @sort_stands_alone(%x: tensor<?x8xi8>) -> tensor<?x3xi32> {
  %0 = q.cast %x : tensor<?x8xi8> -> tensor<?x8xf32>
  %1 = q.sort %0 [3] : tensor<?x8xf32> -> tensor<?x3xi64>
  %2 = q.cast %1 : tensor<?x3xi64> -> tensor<?x3xi32>
  return %2 : tensor<?x3xi32>
}

// -----

// CHECK-LABEL: func @iota_is_never_stored(
// CHECK-COUNT-2: call @
// CHECK-NEXT:    return
// CHECK-COUNT-2: q.iota
func.func @iota_is_never_stored(%n: index) -> (tensor<?xi64>, tensor<?xf32>) {
  %0 = q.iota [%n] : tensor<?xi64>
  %1 = q.elementwise neg %0 : (tensor<?xi64>) -> tensor<?xi64>
  %2 = q.cast %0 : tensor<?xi64> -> tensor<?xf32>
  return %1, %2 : tensor<?xi64>, tensor<?xf32>
}

// -----

// The product is stored anyway, so its square need not be.
// CHECK-LABEL: func @square_of_a_stored_tail(
// CHECK-NEXT:    call @matmul_
// CHECK-NEXT:    call @reduce_
// CHECK-NEXT:    return
func.func @square_of_a_stored_tail(%x: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<4xf32>) {
  %0 = q.matmul %x, %x : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = q.elementwise mul %0, %0 : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = q.reduce sum %1 [1] : tensor<4x4xf32> -> tensor<4xf32>
  return %0, %2 : tensor<4x4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: func @cheap_weights_are_stored_once(
// CHECK-NEXT:    call @cast_
// CHECK-NEXT:    call @matmul_
// CHECK-NEXT:    call @matmul_
// CHECK-NEXT:    return
func.func @cheap_weights_are_stored_once(%x: tensor<4x4xf32>, %w: tensor<4x4xi8>) -> tensor<4x4xf32> {
  %0 = q.cast %w : tensor<4x4xi8> -> tensor<4x4xf32>
  %1 = q.matmul %x, %0 : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = q.matmul %1, %0 : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}
