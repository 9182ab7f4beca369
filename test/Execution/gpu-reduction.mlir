// RUN: split-file %s %t
// DEFINE: %{verify} = q-run --emulate --verify
// RUN: %{verify} --target=gfx942 %t/static.mlir
// RUN: %{verify} --target=gfx1100 %t/static.mlir
// RUN: %{verify} --target=gfx90a %t/dynamic.mlir --input-shape=5x131 --input-shape=3x7
// RUN: %{verify} --target=gfx1030 %t/dynamic.mlir --input-shape=3x0 --input-shape=0x40
// RUN: %{verify} --target=gfx1201 %t/dynamic.mlir --input-shape=1x1 --input-shape=9x333

// Reductions that the lanes of a wave share.

//--- static.mlir
func.func @main(%x: tensor<5x300xf32>, %u: tensor<3x70xui8>, %i: tensor<7x33xi8>, %l: tensor<2x132xi64>,
                %d: tensor<3x40xf64>, %h: tensor<2x64xf16>, %t: tensor<2x301x3xi32>, %s: tensor<3x36xi16>)
    -> (tensor<5xf32>, tensor<f32>, tensor<5x300xf32>, tensor<3xui8>, tensor<7xi8>, tensor<7xi8>, tensor<2xi64>,
        tensor<3xf64>, tensor<2xf16>, tensor<2x3xi32>, tensor<301xi32>, tensor<3xi16>) {
  %0 = q.reduce mean %x [1] : tensor<5x300xf32> -> tensor<5xf32>
  %1 = q.reduce min %x [0, 1] : tensor<5x300xf32> -> tensor<f32>
  %2 = q.softmax %x [1] : tensor<5x300xf32> -> tensor<5x300xf32>
  %3 = q.reduce max %u [1] : tensor<3x70xui8> -> tensor<3xui8>
  %4 = q.reduce min %i [1] : tensor<7x33xi8> -> tensor<7xi8>
  %5 = q.reduce sum %i [1] : tensor<7x33xi8> -> tensor<7xi8>
  %6 = q.reduce sum %l [1] : tensor<2x132xi64> -> tensor<2xi64>
  %7 = q.reduce max %d [1] : tensor<3x40xf64> -> tensor<3xf64>
  %8 = q.reduce sum %h [1] : tensor<2x64xf16> -> tensor<2xf16>
  %9 = q.reduce sum %t [1] : tensor<2x301x3xi32> -> tensor<2x3xi32>
  %10 = q.reduce max %t [0, 2] : tensor<2x301x3xi32> -> tensor<301xi32>
  %11 = q.reduce max %s [1] : tensor<3x36xi16> -> tensor<3xi16>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11
      : tensor<5xf32>, tensor<f32>, tensor<5x300xf32>, tensor<3xui8>, tensor<7xi8>, tensor<7xi8>, tensor<2xi64>,
        tensor<3xf64>, tensor<2xf16>, tensor<2x3xi32>, tensor<301xi32>, tensor<3xi16>
}

//--- dynamic.mlir
func.func @main(%x: tensor<?x?xf32>, %i: tensor<?x?xi32>)
    -> (tensor<?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?xi32>, tensor<i32>, tensor<?xi32>) {
  %0 = q.reduce mean %x [1] : tensor<?x?xf32> -> tensor<?xf32>
  %1 = q.reduce max %x [1] : tensor<?x?xf32> -> tensor<?xf32>
  %2 = q.softmax %x [1] : tensor<?x?xf32> -> tensor<?x?xf32>
  %3 = q.reduce min %i [1] : tensor<?x?xi32> -> tensor<?xi32>
  %4 = q.reduce sum %i [0, 1] : tensor<?x?xi32> -> tensor<i32>
  %5 = q.reduce sum %i [0] : tensor<?x?xi32> -> tensor<?xi32>
  return %0, %1, %2, %3, %4, %5 : tensor<?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?xi32>, tensor<i32>, tensor<?xi32>
}
