// RUN: %{run-everywhere} %s
// RUN: q-run --verify %s --target=gfx942 --emulate

func.func @main(%bytes: tensor<2x3xui8>) -> (tensor<2x3x8xf32>, tensor<2x3x4xi8>) {
  %wide = q.cast %bytes : tensor<2x3xui8> -> tensor<2x3xi64>
  %three = q.constant dense<3> : tensor<2x3xi64>
  %rows = q.elementwise rem %wide, %three : (tensor<2x3xi64>, tensor<2x3xi64>) -> tensor<2x3xi64>

  %codes = q.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7], [-8, -7, -6, -5, -4, -3, -2, -1], [7, -8, 0, 0, -1, 1, 3, -3]]> : tensor<3x8xi4>
  %scale = q.constant dense<[[0.5, 2.0], [3.0, -1.0], [0.25, 7.0]]> : tensor<3x2xf32>
  %zero = q.constant dense<[[0, 1], [-8, 7], [2, -2]]> : tensor<3x2xi4>
  %table = q.dequantize %codes, %scale, %zero {axis = 1, block_size = 4}
      : (tensor<3x8xi4>, tensor<3x2xf32>, tensor<3x2xi4>) -> tensor<3x8xf32>
  %0 = q.gather %table, %rows {axis = 0} : (tensor<3x8xf32>, tensor<2x3xi64>) -> tensor<2x3x8xf32>

  %pairs = q.constant dense<[[0, 1, 2, 3], [3, 3, 0, 1], [2, 0, 0, 3]]> : tensor<3x4xui2>
  %1 = q.gather %pairs, %rows {axis = 0} : (tensor<3x4xui2>, tensor<2x3xi64>) -> tensor<2x3x4xui2>
  %2 = q.cast %1 : tensor<2x3x4xui2> -> tensor<2x3x4xi8>
  return %0, %2 : tensor<2x3x8xf32>, tensor<2x3x4xi8>
}
