func.func @main(%x: tensor<?x3xui8>, %offsets: tensor<?x2xi32>) -> tensor<?x2xi32> {
  %w = q.constant dense<[[1, 2], [3, 4], [-5, 6]]> : tensor<3x2xi8>
  %0 = q.matmul %x, %w : (tensor<?x3xui8>, tensor<3x2xi8>) -> tensor<?x2xi32>
  %1 = q.elementwise add %0, %offsets : (tensor<?x2xi32>, tensor<?x2xi32>) -> tensor<?x2xi32>
  return %1 : tensor<?x2xi32>
}
