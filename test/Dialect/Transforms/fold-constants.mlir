// RUN: q-opt %s --q-fold-constants | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-fold-constants -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=4x3 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=4x3 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @chain_becomes_one_constant(
// CHECK-NEXT:    %[[C:.+]] = q.constant dense<{{\[}}[1, 6], [6, 16]]>
// CHECK-NEXT:    return %[[C]]
func.func @chain_becomes_one_constant() -> tensor<2x2xi32> {
  %0 = q.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %1 = q.transpose %0 [1, 0] : tensor<2x2xi32> -> tensor<2x2xi32>
  %2 = q.elementwise mul %0, %1 : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return %2 : tensor<2x2xi32>
}

// CHECK-LABEL: func @shared_value(
// CHECK-NEXT:    %[[NEG:.+]] = q.constant dense<-3>
// CHECK-NEXT:    %[[SQUARE:.+]] = q.constant dense<9>
// CHECK-NEXT:    %[[SUM:.+]] = q.elementwise add %arg0, %[[NEG]]
// CHECK-NEXT:    return %[[SQUARE]], %[[SUM]]
func.func @shared_value(%x: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %0 = q.constant dense<3> : tensor<i32>
  %1 = q.elementwise neg %0 : (tensor<i32>) -> tensor<i32>
  %2 = q.elementwise mul %1, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %3 = q.elementwise add %x, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %2, %3 : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: func @empty_tensor(
// CHECK-NEXT:    q.constant dense<0.000000e+00> : tensor<2xf32>
// CHECK-NEXT:    return
func.func @empty_tensor() -> tensor<2xf32> {
  %0 = q.constant dense<> : tensor<0x2xf32>
  %1 = q.reduce sum %0 [0] : tensor<0x2xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: func @broadcast_stays(
// CHECK:         q.broadcast {{.+}} -> tensor<4xf32>
// CHECK-NEXT:    return
func.func @broadcast_stays() -> tensor<4xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %0 = q.broadcast %s [] to [4] : tensor<f32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @user_of_broadcast_folds(
// CHECK-NEXT:    q.constant dense<1.000000e+00> : tensor<4xf32>
// CHECK-NEXT:    return
func.func @user_of_broadcast_folds() -> tensor<4xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %0 = q.broadcast %s [] to [4] : tensor<f32> -> tensor<4xf32>
  %1 = q.elementwise add %0, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func @dequantized_values_stay(
// CHECK:         q.dequantize {{.+}} -> tensor<3xf32>
// CHECK-NEXT:    q.reshape {{.+}} -> tensor<1x3xf32>
// CHECK-NEXT:    return
func.func @dequantized_values_stay() -> tensor<1x3xf32> {
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.dequantize %z3, %s, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.reshape %0 [1, 3] : tensor<3xf32> -> tensor<1x3xf32>
  return %1 : tensor<1x3xf32>
}

// CHECK-LABEL: func @quantizing_again_folds(
// CHECK-NEXT:    q.constant dense<[-4, -2, 0]> : tensor<3xi8>
// CHECK-NEXT:    return
func.func @quantizing_again_folds() -> tensor<3xi8> {
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %t = q.constant dense<0.25> : tensor<f32>
  %z0 = q.constant dense<0> : tensor<i8>
  %0 = q.dequantize %z3, %s, %z : (tensor<3xui8>, tensor<f32>, tensor<ui8>) -> tensor<3xf32>
  %1 = q.quantize %0, %t, %z0 : (tensor<3xf32>, tensor<f32>, tensor<i8>) -> tensor<3xi8>
  return %1 : tensor<3xi8>
}

// CHECK-LABEL: func @large_result_stays(
// CHECK:         q.pad {{.+}} -> tensor<65537xui8>
// CHECK-NEXT:    return
func.func @large_result_stays() -> tensor<65537xui8> {
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.pad %z3, %z low [0] high [65534] : tensor<3xui8> -> tensor<65537xui8>
  return %0 : tensor<65537xui8>
}

// CHECK-LABEL: func @large_source_folds_to_a_resource(
// CHECK-NEXT:    q.constant dense_resource<{{.+}}> : tensor<70001xi8>
// CHECK-NEXT:    return
func.func @large_source_folds_to_a_resource() -> tensor<70001xi8> {
  %zi = q.constant dense<-3> : tensor<i8>
  %0 = q.constant dense<1> : tensor<70000xi8>
  %1 = q.pad %0, %zi low [0] high [1] : tensor<70000xi8> -> tensor<70001xi8>
  return %1 : tensor<70001xi8>
}

// CHECK-LABEL: func @dynamic_result_stays(
// CHECK:         q.broadcast {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    q.elementwise exp {{.+}} -> tensor<?xf32>
// CHECK-NEXT:    return
func.func @dynamic_result_stays(%n: index) -> tensor<?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %0 = q.broadcast %s [] to [%n] : tensor<f32> -> tensor<?xf32>
  %1 = q.elementwise exp %0 : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func @main(%x: tensor<?x3xf32>) -> (tensor<3x3xi8>, tensor<3x3xf32>, tensor<?x3xf32>) {
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %0 = q.constant dense<[[1.0, -2.5, 0.3], [4.0, 5.5, -6.0], [0.1, 0.2, 0.7]]> : tensor<3x3xf32>
  %1 = q.quantize %0, %s3, %zi3 {axis = 0}
      : (tensor<3x3xf32>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x3xi8>
  %2 = q.transpose %1 [1, 0] : tensor<3x3xi8> -> tensor<3x3xi8>
  %3 = q.dequantize %2, %s3, %zi3 {axis = 1}
      : (tensor<3x3xi8>, tensor<3xf32>, tensor<3xi8>) -> tensor<3x3xf32>
  %4 = q.elementwise tanh %0 : (tensor<3x3xf32>) -> tensor<3x3xf32>
  %5 = q.matmul %4, %4 : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %6 = q.matmul %x, %3 : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  %7 = q.matmul %6, %5 : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  return %2, %5, %7 : tensor<3x3xi8>, tensor<3x3xf32>, tensor<?x3xf32>
}
