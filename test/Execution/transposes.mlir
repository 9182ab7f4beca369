// RUN: %{run-everywhere} %s --input-shape=input_3=3x19x70

// Blocks overlap at the end of each axis.
func.func @main(%a: tensor<2x701x83xui8>, %b: tensor<67x3x1301xf32>, %c: tensor<70x9xf16>, %d: tensor<?x19x70xi64>)
    -> (tensor<2x83x701xui8>, tensor<1301x3x67xf32>, tensor<9x70xf16>, tensor<?x70x19xi64>, tensor<2x83x1402xui8>) {
  %0 = q.transpose %a [0, 2, 1] : tensor<2x701x83xui8> -> tensor<2x83x701xui8>
  %1 = q.transpose %b [2, 1, 0] : tensor<67x3x1301xf32> -> tensor<1301x3x67xf32>
  %2 = q.transpose %c [1, 0] : tensor<70x9xf16> -> tensor<9x70xf16>
  %3 = q.transpose %d [0, 2, 1] : tensor<?x19x70xi64> -> tensor<?x70x19xi64>
  %twice = q.elementwise add %a, %a : (tensor<2x701x83xui8>, tensor<2x701x83xui8>) -> tensor<2x701x83xui8>
  %part = q.transpose %twice [0, 2, 1] : tensor<2x701x83xui8> -> tensor<2x83x701xui8>
  %4 = q.concat %0, %part {axis = 2} : (tensor<2x83x701xui8>, tensor<2x83x701xui8>) -> tensor<2x83x1402xui8>
  return %0, %1, %2, %3, %4
      : tensor<2x83x701xui8>, tensor<1301x3x67xf32>, tensor<9x70xf16>, tensor<?x70x19xi64>, tensor<2x83x1402xui8>
}
