// RUN: split-file %s %t
// RUN: %{run-everywhere} %t/move.mlir --input-shape=3x5x21
// RUN: %{run-everywhere} %t/move.mlir --input-shape=0x5x21
// RUN: %{run-everywhere} %t/move.mlir --input-shape=900x5x21
// RUN: %{run-everywhere} %t/modes.mlir --input-shape=2x19x4
// RUN: %{run-everywhere} %t/results.mlir --input-shape=4x6

//--- move.mlir
func.func @main(%x: tensor<?x5x21xf32>, %v: tensor<f32>, %indices: tensor<2x19xi64>, %b: tensor<3x70xi1>)
    -> (tensor<21x?x5xf32>, tensor<?x2x6xf32>, tensor<?x5x7xf32>, tensor<?x8x24xf32>,
        tensor<?x5x2x19xf32>, tensor<?x2x19x21xf32>, tensor<?x5x28xf32>, tensor<?x5x21xf32>,
        tensor<?x3x5x21xf32>, tensor<70x3xi1>, tensor<?x0x21xf32>) {
  %n = q.dim %x, 0 : tensor<?x5x21xf32>
  %0 = q.transpose %x [2, 0, 1] : tensor<?x5x21xf32> -> tensor<21x?x5xf32>
  %1 = q.slice %x [0, 1, 2] [%n, 2, 6] [1, 2, 3] : tensor<?x5x21xf32> -> tensor<?x2x6xf32>
  %2 = q.slice %x [0, 4, 20] [%n, 5, 7] [1, -1, -3] : tensor<?x5x21xf32> -> tensor<?x5x7xf32>
  %3 = q.pad %x, %v low [1, 0, 2] high [0, 3, 1] : tensor<?x5x21xf32> -> tensor<?x8x24xf32>
  %4 = q.gather %x, %indices {axis = 2} : (tensor<?x5x21xf32>, tensor<2x19xi64>) -> tensor<?x5x2x19xf32>
  %5 = q.gather %x, %indices {axis = 1} : (tensor<?x5x21xf32>, tensor<2x19xi64>) -> tensor<?x2x19x21xf32>
  %6 = q.concat %2, %x {axis = 2} : (tensor<?x5x7xf32>, tensor<?x5x21xf32>) -> tensor<?x5x28xf32>
  %7 = q.concat %x, %x {axis = 0} : (tensor<?x5x21xf32>, tensor<?x5x21xf32>) -> tensor<?x5x21xf32>
  %8 = q.broadcast %x [0, 2, 3] to [%n, 3, 5, 21] : tensor<?x5x21xf32> -> tensor<?x3x5x21xf32>
  %9 = q.transpose %b [1, 0] : tensor<3x70xi1> -> tensor<70x3xi1>
  %10 = q.slice %x [0, 5, 0] [%n, 0, 21] [1, 1, 1] : tensor<?x5x21xf32> -> tensor<?x0x21xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : tensor<21x?x5xf32>, tensor<?x2x6xf32>,
      tensor<?x5x7xf32>, tensor<?x8x24xf32>, tensor<?x5x2x19xf32>, tensor<?x2x19x21xf32>,
      tensor<?x5x28xf32>, tensor<?x5x21xf32>, tensor<?x3x5x21xf32>, tensor<70x3xi1>, tensor<?x0x21xf32>
}

//--- results.mlir
// Results that are an input, a constant, sizes, views, or each other.
func.func @main(%x: tensor<?x?xi16>, %one: tensor<1x1xf64>)
    -> (tensor<?x?xi16>, tensor<3xi1>, tensor<2xi64>, tensor<?x?xi16>, tensor<?x?xi16>, tensor<?x?xi16>,
        tensor<f64>, tensor<1x1x1xf64>) {
  %c = q.constant dense<[true, false, true]> : tensor<3xi1>
  %m = q.dim %x, 0 : tensor<?x?xi16>
  %n = q.dim %x, 1 : tensor<?x?xi16>
  %sizes = q.from_sizes [%n, %m] : tensor<2xi64>
  %y = q.elementwise neg %x : (tensor<?x?xi16>) -> tensor<?x?xi16>
  %swapped = q.reshape %y [%n, %m] : tensor<?x?xi16> -> tensor<?x?xi16>
  %scalar = q.reshape %one [] : tensor<1x1xf64> -> tensor<f64>
  %negated = q.elementwise neg %scalar : (tensor<f64>) -> tensor<f64>
  %cube = q.reshape %negated [1, 1, 1] : tensor<f64> -> tensor<1x1x1xf64>
  return %x, %c, %sizes, %y, %y, %swapped, %scalar, %cube : tensor<?x?xi16>, tensor<3xi1>, tensor<2xi64>,
      tensor<?x?xi16>, tensor<?x?xi16>, tensor<?x?xi16>, tensor<f64>, tensor<1x1x1xf64>
}

//--- modes.mlir
func.func @main(%x: tensor<?x19x?xi8>) -> (tensor<?x19x?xi8>, tensor<?x42x?xi8>, tensor<?x22x?xi8>) {
  %0 = q.pad %x mode edge low [1, 0, 3] high [0, 0, 20] : tensor<?x19x?xi8> -> tensor<?x19x?xi8>
  %1 = q.pad %x mode reflect low [3, 21, 9] high [2, 2, 1] : tensor<?x19x?xi8> -> tensor<?x42x?xi8>
  %2 = q.pad %x mode wrap low [0, 1, 9] high [0, 2, 6] : tensor<?x19x?xi8> -> tensor<?x22x?xi8>
  return %0, %1, %2 : tensor<?x19x?xi8>, tensor<?x42x?xi8>, tensor<?x22x?xi8>
}
