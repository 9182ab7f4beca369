llvm.func @elsewhere()

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  llvm.call @elsewhere() : () -> ()
  return %x : tensor<2xf32>
}
