// The tests in this folder run with guard pages, which a kernel meets one element outside a buffer.
// UNSUPPORTED: sanitizers
// RUN: sed s/SHIFT/0/ %s > %t.mlir && q-run %t.mlir --schedule=loops
// RUN: sed s/SHIFT/1/ %s > %t.mlir && not --crash q-run %t.mlir --schedule=loops
// RUN: sed s/SHIFT/-1/ %s > %t.mlir && not --crash q-run %t.mlir --schedule=loops

func.func private @read(%x: tensor<4xf32>) -> tensor<4xf32> attributes {q.kernel} {
  %empty = tensor.empty() : tensor<4xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%empty : tensor<4xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %shift = arith.constant SHIFT : index
    %j = arith.addi %i, %shift : index
    %element = tensor.extract %x[%j] : tensor<4xf32>
    linalg.yield %element : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = call @read(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
