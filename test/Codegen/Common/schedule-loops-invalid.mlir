// RUN: q-opt %s --q-schedule-loops --verify-diagnostics

func.func private @foreign_tensor(%x: memref<4xf32>, %out: memref<4xf32>) attributes {q.kernel} {
  // expected-error @+1 {{to_tensor ops without `restrict` are not supported}}
  %0 = bufferization.to_tensor %x : memref<4xf32> to tensor<4xf32>
  bufferization.materialize_in_destination %0 in restrict writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
