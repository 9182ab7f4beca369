// RUN: %{run-everywhere} %s --input-shape=input_0=37x531 --input-shape=input_1=3x5x70
// RUN: %{run-everywhere} %s --input-shape=input_0=2x3 --input-shape=input_1=2x0x70

func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?x70xi32>, %z: tensor<9x300xui8>)
    -> (tensor<?xf32>, tensor<f32>, tensor<f32>, tensor<?xi32>, tensor<9xui8>, tensor<?xf32>) {
  %sums = q.reduce sum %x [1] : tensor<?x?xf32> -> tensor<?xf32>
  %top = q.reduce max %x [0, 1] : tensor<?x?xf32> -> tensor<f32>
  %bottom = q.reduce min %x [0, 1] : tensor<?x?xf32> -> tensor<f32>
  %wide = q.reduce min %y [1, 2] : tensor<?x?x70xi32> -> tensor<?xi32>
  %narrow = q.reduce max %z [1] : tensor<9x300xui8> -> tensor<9xui8>
  // The root of a negative number is NaN, which wins.
  %roots = q.elementwise sqrt %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %nans = q.reduce max %roots [1] : tensor<?x?xf32> -> tensor<?xf32>
  return %sums, %top, %bottom, %wide, %narrow, %nans
      : tensor<?xf32>, tensor<f32>, tensor<f32>, tensor<?xi32>, tensor<9xui8>, tensor<?xf32>
}
