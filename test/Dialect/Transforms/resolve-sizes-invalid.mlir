// RUN: q-opt %s --split-input-file --verify-diagnostics --q-resolve-sizes

func.func @constant_size_cannot_fit(%x: tensor<6xf32>) {
  %n = arith.constant 5 : index
  // expected-error @+1 {{expected the number of elements to be 6, got 5}}
  %0 = q.reshape %x [%n] : tensor<6xf32> -> tensor<?xf32>
  return
}
