// RUN: q-opt %s --q-resolve-sizes | FileCheck %s
// RUN: q-opt %s --q-resolve-sizes -o %t.mlir
// RUN: not q-run --target=evaluator %t.mlir --input-shape=2 --input-shape=3 2>&1 | FileCheck %s --check-prefix=REFUSED

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/contractions.mlir --q-resolve-sizes -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/contractions.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x4x5x6 --input-shape=2x4x5x6 --input-shape=3x2x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %S/Inputs/layout.mlir --q-resolve-sizes -o %t/after.mlir
// RUN: q-run --target=evaluator %S/Inputs/layout.mlir --input-shape=2x3x4x5 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=2x3x4x5 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @dim_becomes_arithmetic(
// CHECK-DAG:     %[[X:.+]] = q.dim %arg0, 0
// CHECK-DAG:     %[[Y:.+]] = q.dim %arg1, 0
// CHECK:         %[[SUM:.+]] = arith.addi %[[Y]], %[[X]]
// CHECK-NEXT:    return %[[SUM]]
func.func @dim_becomes_arithmetic(%x: tensor<?xf32>, %y: tensor<?xf32>) -> index {
  %0 = q.concat %x, %y {axis = 0} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = q.dim %0, 0 : tensor<?xf32>
  return %1 : index
}

// CHECK-LABEL: func @window_must_fit(
// CHECK:         %[[N:.+]] = q.dim %arg0, 2
// CHECK:         %[[THREE:.+]] = arith.constant 3
// CHECK-NEXT:    %[[FITS:.+]] = arith.cmpi sge, %[[N]], %[[THREE]]
// CHECK-NEXT:    cf.assert %[[FITS]], "q.pool: the inputs' sizes do not suit the padded size of axis 2"
// CHECK-NEXT:    q.pool
func.func @window_must_fit(%x: tensor<1x1x?xf32>) -> tensor<1x1x?xf32> {
  %0 = q.pool max %x [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x?xf32> -> tensor<1x1x?xf32>
  return %0 : tensor<1x1x?xf32>
}

// CHECK-LABEL: func @slice_must_fit(
// CHECK:         arith.cmpi sle
// CHECK-NEXT:    cf.assert {{.+}} the highest index on axis 0"
func.func @slice_must_fit(%x: tensor<?xf32>) -> tensor<2xf32> {
  %0 = q.slice %x [1] [2] [1] : tensor<?xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @message_names_the_node(
// CHECK:         cf.assert {{.+}} "node 'join' (Add): the inputs' sizes
func.func @message_names_the_node(%x: tensor<?xf32>, %y: tensor<?xf32>) {
  %0 = q.elementwise add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> loc("join"("Add"))
  return
}

// CHECK-LABEL: func @sizes_known_to_be_equal(
// CHECK-NOT:     cf.assert
// CHECK:         return
func.func @sizes_known_to_be_equal(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.elementwise exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = q.elementwise add %x, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func @static_sizes(
// CHECK-NOT:     cf.assert
// CHECK:         return
func.func @static_sizes(%x: tensor<1x1x4xf32>) -> tensor<1x1x2xf32> {
  %0 = q.pool max %x [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x4xf32> -> tensor<1x1x2xf32>
  return %0 : tensor<1x1x2xf32>
}

// REFUSED: error: {{.*}}q.elementwise: the inputs' sizes do not suit axis 0 of operand 1
// CHECK-LABEL: func @main(
// CHECK:         arith.cmpi eq
// CHECK-NEXT:    cf.assert
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.elementwise add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
