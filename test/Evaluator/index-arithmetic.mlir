// RUN: q-run --target=evaluator %s --input-shape=7x3 | FileCheck %s

// The folders of these operations answer with a value from further up.
func.func @main(%x: tensor<?x?xf32>) -> tensor<2xi64> {
  %m = q.dim %x, 0 : tensor<?x?xf32>
  %n = q.dim %x, 1 : tensor<?x?xf32>
  %difference = arith.subi %m, %n : index
  %restored = arith.addi %difference, %n : index
  %sum = arith.addi %m, %n : index
  %rest = arith.subi %sum, %m : index
  // CHECK: output_0: int64[2] = [7, 3]
  %0 = q.from_sizes [%restored, %rest] : tensor<2xi64>
  return %0 : tensor<2xi64>
}
