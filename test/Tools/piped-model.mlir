// A pipe has no file name, so its contents must say that it holds IR.
// RUN: q-run - < %s | FileCheck %s
// RUN: q-opt %s | q-run - | FileCheck %s
// RUN: q-opt %s --emit-bytecode | q-run - | FileCheck %s
// RUN: q-opt %s --mlir-print-op-generic | q-run - | FileCheck %s
// RUN: q-opt %s --mlir-print-debuginfo | q-run - | FileCheck %s

// CHECK: output_0: int64[3] = [0, 1, 2]
func.func @main() -> tensor<3xi64> {
  %0 = q.iota [3] : tensor<3xi64>
  return %0 : tensor<3xi64>
}
