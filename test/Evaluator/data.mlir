// RUN: q-run --target=evaluator %s --input-shape=2x5 | FileCheck %s

func.func @main(%input: tensor<?x5xf32>)
    -> (tensor<2xi64>, tensor<3x?xi8>, tensor<3x2xi8>, tensor<2x?x3xi8>, tensor<2x?xi8>,
        tensor<0x3xi8>, tensor<3x4xi8>, tensor<2x2x2xi8>, tensor<3xi8>, tensor<2x4xi8>,
        tensor<2x3xi8>) {
  %zi = q.constant dense<-3> : tensor<i8>
  %z32 = q.constant dense<0> : tensor<i32>
  %x = q.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %n = q.dim %input, 0 : tensor<?x5xf32>
  %m = arith.muli %n, %n : index
  // CHECK: output_0: int64[2] = [2, 4]
  %0 = q.from_sizes [%n, %m] : tensor<2xi64>
  // CHECK-NEXT: output_1: int8[{{.*}}] = [1, 2, 3, 4, 5, 6]
  %1 = q.reshape %x [3, %n] : tensor<2x3xi8> -> tensor<3x?xi8>
  // CHECK-NEXT: output_2: int8[3, 2] = [1, 4, 2, 5, 3, 6]
  %2 = q.transpose %x [1, 0] : tensor<2x3xi8> -> tensor<3x2xi8>
  // CHECK-NEXT: output_3: int8[{{.*}}] = [1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6]
  %3 = q.broadcast %x [0, 2] to [2, %n, 3] : tensor<2x3xi8> -> tensor<2x?x3xi8>
  // CHECK-NEXT: output_4: int8[{{.*}}] = [6, 4, 3, 1]
  %4 = q.slice %x [1, %n] [2, %n] [-1, -2] : tensor<2x3xi8> -> tensor<2x?xi8>
  // CHECK-NEXT: output_5: int8[0, 3] = []
  %5 = q.slice %x [2, 0] [0, 3] [1, 1] : tensor<2x3xi8> -> tensor<0x3xi8>
  // CHECK-NEXT: output_6: int8[3, 4] = [-3, -3, -3, -3, 1, 2, 3, -3, 4, 5, 6, -3]
  %6 = q.pad %x, %zi low [1, 0] high [0, 1] : tensor<2x3xi8> -> tensor<3x4xi8>
  // An index outside the axis reads the nearest end.
  %indices = q.constant dense<[[1, -1], [7, 0]]> : tensor<2x2xi64>
  // CHECK-NEXT: output_7: int8[2, 2, 2] = [2, 1, 3, 1, 5, 4, 6, 4]
  %7 = q.gather %x, %indices {axis = 1} : (tensor<2x3xi8>, tensor<2x2xi64>) -> tensor<2x2x2xi8>
  // CHECK-NEXT: output_8: int8[3] = [1, 2, 3]
  %8 = q.gather %x, %z32 {axis = 0} : (tensor<2x3xi8>, tensor<i32>) -> tensor<3xi8>
  %column = q.constant dense<9> : tensor<2x1xi8>
  // CHECK-NEXT: output_9: int8[2, 4] = [9, 1, 2, 3, 9, 4, 5, 6]
  %9 = q.concat %column, %x {axis = 1} : (tensor<2x1xi8>, tensor<2x3xi8>) -> tensor<2x4xi8>
  // CHECK-NEXT: output_10: int8[2, 3] = [1, 2, 3, 4, 5, 6]
  %10 = q.concat %5, %x {axis = 0} : (tensor<0x3xi8>, tensor<2x3xi8>) -> tensor<2x3xi8>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10
      : tensor<2xi64>, tensor<3x?xi8>, tensor<3x2xi8>, tensor<2x?x3xi8>, tensor<2x?xi8>,
        tensor<0x3xi8>, tensor<3x4xi8>, tensor<2x2x2xi8>, tensor<3xi8>, tensor<2x4xi8>,
        tensor<2x3xi8>
}
