// RUN: split-file %s %t
// RUN: not q-opt %t/elided.mlir --q-gather-weights 2>&1 | FileCheck %s
// RUN: not q-opt %t/sparse.mlir --q-gather-weights 2>&1 | FileCheck %s
// RUN: not q-opt %t/quad.mlir --q-gather-weights 2>&1 | FileCheck %s
// RUN: not q-opt %t/huge.mlir --q-gather-weights 2>&1 | FileCheck %s

// CHECK: .mlir:2:{{[0-9]+}}: error:

//--- elided.mlir
func.func @main() -> tensor<64xf32> {
  %0 = arith.constant dense_resource<__elided__> : tensor<64xf32>
  return %0 : tensor<64xf32>
}

//--- sparse.mlir
func.func @main() -> tensor<4xf32> {
  %0 = arith.constant sparse<[[0]], [1.0]> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

//--- quad.mlir
func.func @main() -> tensor<4096xf128> {
  %0 = arith.constant dense<1.0> : tensor<4096xf128>
  return %0 : tensor<4096xf128>
}

//--- huge.mlir
func.func @main() -> tensor<1152921504606846976xi8> {
  %0 = arith.constant dense<1> : tensor<1152921504606846976xi8>
  return %0 : tensor<1152921504606846976xi8>
}
