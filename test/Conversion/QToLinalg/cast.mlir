// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @plain(
func.func @plain(%i8: tensor<?xi8>, %ui8: tensor<?xui8>, %i1: tensor<?xi1>, %i32: tensor<?xi32>, %f32: tensor<?xf32>) {
  // CHECK: arith.extsi %in : i8 to i32
  %0 = q.cast %i8 : tensor<?xi8> -> tensor<?xui32>
  // CHECK: arith.extui %in : i8 to i32
  %1 = q.cast %ui8 : tensor<?xui8> -> tensor<?xi32>
  // CHECK: arith.trunci %in : i32 to i8
  %2 = q.cast %i32 : tensor<?xi32> -> tensor<?xui8>
  // CHECK: linalg.yield %in : i8
  %3 = q.cast %i8 : tensor<?xi8> -> tensor<?xui8>
  // CHECK: arith.sitofp
  %4 = q.cast %i8 : tensor<?xi8> -> tensor<?xf32>
  // CHECK: arith.uitofp
  %5 = q.cast %ui8 : tensor<?xui8> -> tensor<?xf32>
  // CHECK: arith.uitofp %in : i8 to f32
  %6 = q.cast %i1 : tensor<?xi1> -> tensor<?xf32>
  // CHECK: arith.extf
  %7 = q.cast %f32 : tensor<?xf32> -> tensor<?xf64>
  // CHECK: arith.truncf
  %8 = q.cast %7 : tensor<?xf64> -> tensor<?xf32>
  return
}

// CHECK-LABEL: func @float_to_signed_saturates(
// CHECK:         arith.fptosi %in : f32 to i32
// CHECK-DAG:     arith.cmpf oge
// CHECK-DAG:     arith.constant 2147483647 : i32
// CHECK-DAG:     arith.cmpf ole
// CHECK-DAG:     arith.constant -2147483648 : i32
// CHECK-DAG:     arith.cmpf uno, %in, %in
func.func @float_to_signed_saturates(%x: tensor<4xf32>) {
  %0 = q.cast %x : tensor<4xf32> -> tensor<4xi32>
  return
}

// CHECK-LABEL: func @float_to_unsigned(
// CHECK:         arith.fptoui %in : f32 to i64
// CHECK:         arith.fptosi %in : f32 to i32
// CHECK:         arith.trunci {{.+}} : i32 to i8
func.func @float_to_unsigned(%x: tensor<4xf32>) {
  %0 = q.cast %x : tensor<4xf32> -> tensor<4xui64>
  %1 = q.cast %x : tensor<4xf32> -> tensor<4xui8>
  return
}

// CHECK-LABEL: func @nonzero_is_true(
// CHECK:         arith.cmpf oeq
// CHECK:         arith.xori {{.+}}, %c1_i8
func.func @nonzero_is_true(%x: tensor<f32>) {
  %0 = q.cast %x : tensor<f32> -> tensor<i1>
  return
}
