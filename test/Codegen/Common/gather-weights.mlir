// RUN: q-opt %s --q-gather-weights --split-input-file | FileCheck %s
// RUN: q-opt %s --q-gather-weights --split-input-file --mlir-print-elementsattrs-with-hex-if-larger=0 | FileCheck %s --check-prefix=BYTES

// Constants are laid out by first use, 64 bytes apart, and equal ones only once.
// BYTES:       0102{{(00){62}[0]}}3000400{{(00){60}"}}
// CHECK:       module attributes {q.weights = {{.+}} : tensor<128xi8>}
// CHECK-LABEL: func @main(%arg0: memref<128xi8>, %arg1: tensor<?xf32>)
// CHECK:         %[[WORDS:.+]] = memref.view %arg0[%c64][] : memref<128xi8> to memref<2xi16>
// CHECK:         %[[SECOND:.+]] = bufferization.to_tensor %[[WORDS]] restrict
// CHECK:         %[[PAIR:.+]] = memref.view %arg0[%c0][] : memref<128xi8> to memref<2xi8>
// CHECK:         %[[FIRST:.+]] = bufferization.to_tensor %[[PAIR]] restrict
// CHECK:         memref.view %arg0[%c0{{.*}}][] : memref<128xi8> to memref<2xi8>
// CHECK:         return %[[FIRST]], %[[SECOND]],
func.func @main(%x: tensor<?xf32>) -> (tensor<2xi8>, tensor<2xi16>, tensor<2xi8>) {
  %words = arith.constant dense<[3, 4]> : tensor<2xi16>
  %bytes = arith.constant dense<[1, 2]> : tensor<2xi8>
  %again = arith.constant dense<[1, 2]> : tensor<2xi8>
  return %bytes, %words, %again : tensor<2xi8>, tensor<2xi16>, tensor<2xi8>
}

// -----

// CHECK:       module attributes {q.weights = {{.+}} : tensor<192xi8>}
// CHECK-LABEL: func @one_element_more_takes_a_line(
// CHECK:         memref.view %arg0[%c0][] : memref<192xi8> to memref<17xf32>
// CHECK:         memref.view %arg0[%c128][] : memref<192xi8> to memref<16xf32>
func.func @one_element_more_takes_a_line() -> (tensor<17xf32>, tensor<16xf32>) {
  %0 = arith.constant dense<1.0> : tensor<17xf32>
  %1 = arith.constant dense<2.0> : tensor<16xf32>
  return %0, %1 : tensor<17xf32>, tensor<16xf32>
}

// -----

// CHECK:       module attributes {q.weights = {{.+}} : tensor<0xi8>}
// CHECK-LABEL: func @scalars_stay(%arg0: memref<0xi8>)
// CHECK-NEXT:    arith.constant 7 : index
func.func @scalars_stay() -> index {
  %0 = arith.constant 7 : index
  return %0 : index
}

// CHECK-LABEL: func private @kernels_keep_theirs()
// CHECK-NEXT:    arith.constant dense<0>
func.func private @kernels_keep_theirs() -> tensor<4xi8> attributes {q.kernel} {
  %0 = arith.constant dense<0> : tensor<4xi8>
  return %0 : tensor<4xi8>
}
