// RUN: q-opt %s --q-flip-signs=signed-activations | FileCheck %s
// RUN: q-opt %s --q-flip-signs=signed-activations=false | FileCheck %s --check-prefix=OFF

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-flip-signs=signed-activations -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @flip_starts_at_quantize(
// CHECK:         %[[X:.+]] = q.quantize %arg0, {{.+}} -> tensor<?x3xi8>
// CHECK:         q.matmul %[[X]] minus {{.+}} : (tensor<?x3xi8>, tensor<3x3xi8>)
// OFF-LABEL:   func @flip_starts_at_quantize(
// OFF:           q.matmul {{.+}} : (tensor<?x3xui8>, tensor<3x3xi8>)
func.func @flip_starts_at_quantize(%x: tensor<?x3xf32>, %w: tensor<3x3xui8>) -> tensor<?x3xi32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %0 = q.quantize %x, %s, %z : (tensor<?x3xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x3xui8>
  %1 = q.matmul %0 minus %z : tensor<ui8>, %w : (tensor<?x3xui8>, tensor<3x3xui8>) -> tensor<?x3xi32>
  return %1 : tensor<?x3xi32>
}

// CHECK-LABEL: func @already_signed(
// CHECK-NEXT:    q.matmul %arg0, %arg0 :
func.func @already_signed(%x: tensor<3x3xi8>) -> tensor<3x3xi32> {
  %0 = q.matmul %x, %x : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi32>
  return %0 : tensor<3x3xi32>
}
