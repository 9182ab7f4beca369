// RUN: q-opt %s --q-bufferize-calls --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @caller_computes_size(%arg0: memref<?xf32>, %arg1: index) -> memref<?xf32>
// CHECK:         %[[N:.+]] = memref.dim %arg0
// CHECK:         %[[SIZE:.+]] = arith.muli %[[N]], %arg1
// CHECK:         %[[RESULT:.+]] = memref.alloc(%[[SIZE]]) : memref<?xf32>
// CHECK:         call @repeat(%arg0, %arg1, %[[RESULT]])
// CHECK:         return %[[RESULT]]
func.func @caller_computes_size(%x: tensor<?xf32>, %times: index) -> tensor<?xf32> {
  %0 = call @repeat(%x, %times) : (tensor<?xf32>, index) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func private @repeat(%arg0: memref<?xf32>, %arg1: index, %arg2: memref<?xf32>) attributes
// CHECK:         bufferization.to_tensor %arg0 restrict
// CHECK:         %[[VALUE:.+]] = tensor.empty
// CHECK:         bufferization.materialize_in_destination %[[VALUE]] in restrict writable %arg2
func.func private @repeat(%x: tensor<?xf32>, %times: index) -> tensor<?xf32> attributes {q.kernel} {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %size = arith.muli %n, %times : index
  %0 = tensor.empty(%size) : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @reshapes_are_one_view(
// CHECK-NOT:     memref.alloc
// CHECK:         %[[VIEW:.+]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1, 3], strides: [3, 1]
// CHECK-NEXT:    return %[[VIEW]]
func.func @reshapes_are_one_view(%x: tensor<?x6xf32>, %n: index) -> tensor<?x3xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%n, 3] : tensor<?xf32> into tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

// The types agree, but the sizes do not.
// CHECK-LABEL: func @same_type_other_shape(
// CHECK:         memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @same_type_other_shape(%x: tensor<?x?xf32>, %m: index, %n: index) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%m, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

func.func @not_a_kernel(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{calls a function that is not a kernel; inline it}}
  %0 = call @not_a_kernel(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @not_outlined(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{works on tensors outside a kernel}}
  %0 = arith.negf %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @size_from_contents(%x: tensor<i64>) -> tensor<?xf32> {
  // expected-error @+1 {{has a result whose size is not known beforehand}}
  %0 = call @kernel(%x) : (tensor<i64>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func private @kernel(%x: tensor<i64>) -> tensor<?xf32> attributes {q.kernel} {
  %bits = tensor.extract %x[] : tensor<i64>
  %size = arith.index_cast %bits : i64 to index
  %0 = tensor.empty(%size) : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// expected-error @+1 {{expected one block, and of a kernel one tensor result}}
func.func private @no_result() attributes {q.kernel} {
  return
}

// -----

// expected-error @+1 {{expected one block}}
func.func private @no_body()

// -----

// expected-error @+1 {{expected one block}}
func.func @two_blocks(%c: i1, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = scf.if %c -> tensor<2xf32> {
    scf.yield %x : tensor<2xf32>
  } else {
    scf.yield %x : tensor<2xf32>
  }
  %1 = scf.while (%y = %0) : (tensor<2xf32>) -> tensor<2xf32> {
    scf.condition(%c) %y : tensor<2xf32>
  } do {
  ^bb0(%y: tensor<2xf32>):
    scf.yield %y : tensor<2xf32>
  }
  cf.br ^last
^last:
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: func @size_from_an_argument(
// CHECK-NEXT:    %[[SIZE:.+]] = memref.load %arg0[]
// CHECK:         return %[[SIZE]]
func.func @size_from_an_argument(%x: tensor<i64>) -> i64 {
  %0 = tensor.extract %x[] : tensor<i64>
  return %0 : i64
}
