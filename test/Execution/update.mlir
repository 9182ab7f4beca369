// RUN: split-file %s %t
// RUN: q-run --target=evaluator %t/values.mlir | FileCheck %s
// RUN: q-run --verify %t/values.mlir
// RUN: q-run --verify --optimize=false %t/owners.mlir --input-shape=5x3 --input-shape=2x3
// RUN: q-run --verify --emulate --target=gfx1100 %t/owners.mlir --input-shape=5x3 --input-shape=2x3
// RUN: %{run-everywhere} %t/windows.mlir --input-shape=3x2x400x90 --input-shape=3x2x390x90
// RUN: q-run --verify %t/windows.mlir --input-shape=3x2x4x90 --input-shape=3x2x0x90
// RUN: q-run --verify --emulate --target=gfx942 %t/windows.mlir --input-shape=3x2x5x90 --input-shape=3x2x3x90
// RUN: q-run --verify %t/untied.mlir

//--- values.mlir
func.func @main() -> (tensor<2x4xi8>, tensor<2x4xi8>, tensor<2x4xi8>) {
  %x = q.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi8>
  %v = q.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xi8>
  %one = q.constant dense<1> : tensor<i64>
  %ends = q.constant dense<[-1, 3]> : tensor<2xi64>
  %far = q.constant dense<[-9223372036854775808, 9223372036854775807]> : tensor<2xi64>
  // CHECK: output_0: int8[2, 4] = [1, 10, 20, 4, 5, 30, 40, 8]
  %0 = q.update %x, %v, %one {axis = 1} : (tensor<2x4xi8>, tensor<2x2xi8>, tensor<i64>) -> tensor<2x4xi8>
  // CHECK: output_1: int8[2, 4] = [20, 2, 3, 4, 5, 6, 7, 30]
  %1 = q.update %x, %v, %ends {axis = 1} : (tensor<2x4xi8>, tensor<2x2xi8>, tensor<2xi64>) -> tensor<2x4xi8>
  // CHECK: output_2: int8[2, 4] = [1, 2, 3, 4, 5, 6, 7, 8]
  %2 = q.update %x, %v, %far {axis = 1} : (tensor<2x4xi8>, tensor<2x2xi8>, tensor<2xi64>) -> tensor<2x4xi8>
  return %0, %1, %2 : tensor<2x4xi8>, tensor<2x4xi8>, tensor<2x4xi8>
}

//--- windows.mlir
func.func @main(%x: tensor<3x2x?x90xf16>, %v: tensor<3x2x?x90xf16>) -> (tensor<3x2x?x90xf16>, tensor<3x2x?x90xf16>) {
  %near = q.constant dense<[-2, 1, 3]> : tensor<3xi64>
  %far = q.constant dense<[-9223372036854775808, 4294967296, 9223372036854775807]> : tensor<3xi64>
  %0 = q.update %x, %v, %near {axis = 2} : (tensor<3x2x?x90xf16>, tensor<3x2x?x90xf16>, tensor<3xi64>) -> tensor<3x2x?x90xf16>
  %1 = q.update %x, %v, %far {axis = 2} : (tensor<3x2x?x90xf16>, tensor<3x2x?x90xf16>, tensor<3xi64>) -> tensor<3x2x?x90xf16>
  return %0, %1 : tensor<3x2x?x90xf16>, tensor<3x2x?x90xf16>
}

//--- owners.mlir
// An input with a later reader, one that is dead, and one that is its own source.
func.func @main(%x: tensor<?x3xi32>, %v: tensor<?x3xi32>) -> (tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>) {
  %one = q.constant dense<1> : tensor<i64>
  %two = q.constant dense<2> : tensor<i64>
  %a = q.elementwise neg %x : (tensor<?x3xi32>) -> tensor<?x3xi32>
  %0 = q.update %a, %v, %one {axis = 0} : (tensor<?x3xi32>, tensor<?x3xi32>, tensor<i64>) -> tensor<?x3xi32>
  %1 = q.update %0, %v, %two {axis = 0} : (tensor<?x3xi32>, tensor<?x3xi32>, tensor<i64>) -> tensor<?x3xi32>
  %2 = q.update %a, %a, %one {axis = 0} : (tensor<?x3xi32>, tensor<?x3xi32>, tensor<i64>) -> tensor<?x3xi32>
  return %1, %2, %x : tensor<?x3xi32>, tensor<?x3xi32>, tensor<?x3xi32>
}

//--- untied.mlir
// The values are the transpose of scales that get packed, but are no table.
func.func @main(%x: tensor<1x16xf32>, %m: tensor<5x2xf32>) -> (tensor<1x3xf32>, tensor<5x2xf32>) {
  %w = q.constant dense<3> : tensor<16x3xui4>
  %z = q.constant dense<1> : tensor<2x3xui4>
  %s = q.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %v = q.constant dense<[[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]> : tensor<3x2xf32>
  %one = q.constant dense<1> : tensor<i64>
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 8} : (tensor<1x16xf32>, tensor<16x3xui4>, tensor<2x3xf32>, tensor<2x3xui4>) -> tensor<1x3xf32>
  %1 = q.update %m, %v, %one {axis = 0} : (tensor<5x2xf32>, tensor<3x2xf32>, tensor<i64>) -> tensor<5x2xf32>
  return %0, %1 : tensor<1x3xf32>, tensor<5x2xf32>
}
