// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @count_to_a_size(
// CHECK-DAG:     %[[ROW:.+]] = arith.constant 1 : index
// CHECK-DAG:     %[[COLUMN:.+]] = arith.constant 2 : index
// CHECK:         %[[ELEMENT:.+]] = tensor.extract %arg0[%[[ROW]], %[[COLUMN]]]
// CHECK-NEXT:    %[[N:.+]] = arith.index_cast %[[ELEMENT]] : i32 to index
// CHECK:         tensor.empty(%[[N]]) : tensor<?xi64>
// CHECK:         linalg.index 0
func.func @count_to_a_size(%sizes: tensor<2x3xi32>) -> tensor<?xi64> {
  %n = q.to_size %sizes, 5 : tensor<2x3xi32>
  %0 = q.iota [%n] : tensor<?xi64>
  return %0 : tensor<?xi64>
}

// CHECK-LABEL: func @sort_of_unsigned(
// CHECK:         scf.for
// CHECK:         scf.while
// CHECK:         arith.cmpi ult, {{.+}} : i8
func.func @sort_of_unsigned(%x: tensor<?x?xui8>) -> tensor<?x5xi64> {
  %0 = q.sort %x [5] : tensor<?x?xui8> -> tensor<?x5xi64>
  return %0 : tensor<?x5xi64>
}

// CHECK-LABEL: func @sort_has_one_loop_over_rows(
// CHECK:         %[[SORTED:.+]] = scf.for %{{.+}} to %c6
// CHECK:         } {q.rows}
// CHECK-NEXT:    return %[[SORTED]]
func.func @sort_has_one_loop_over_rows(%x: tensor<2x3x9xf32>) -> tensor<2x3x5xi64> {
  %0 = q.sort %x [5] : tensor<2x3x9xf32> -> tensor<2x3x5xi64>
  return %0 : tensor<2x3x5xi64>
}

// CHECK-LABEL: func @batched_gather(
// CHECK:         linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, {{.+}} ins(%arg1 :
// CHECK:         %[[ROW:.+]] = linalg.index 0
// CHECK:         tensor.extract %arg0[%[[ROW]], %{{.+}}]
func.func @batched_gather(%x: tensor<?x8xf32>, %i: tensor<?x5xi64>) -> tensor<?x5xf32> {
  %0 = q.gather %x, %i {axis = 1, batched} : (tensor<?x8xf32>, tensor<?x5xi64>) -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}

// CHECK-LABEL: func @pad_by_unknown_amounts(
// CHECK:         tensor.pad %arg0 low[0, %arg2] high[%arg2, 2]
func.func @pad_by_unknown_amounts(%x: tensor<3x8xf32>, %v: tensor<f32>, %n: index) -> tensor<?x?xf32> {
  %0 = q.pad %x, %v low [0, %n] high [%n, 2] : tensor<3x8xf32> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func @less_equal(
func.func @less_equal(%f: tensor<?xf32>, %i: tensor<?xi8>, %u: tensor<?xui8>) {
  // CHECK: arith.cmpf ole
  %0 = q.elementwise less_equal %f, %f : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi1>
  // CHECK: arith.cmpi sle
  %1 = q.elementwise less_equal %i, %i : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi1>
  // CHECK: arith.cmpi ule
  %2 = q.elementwise less_equal %u, %u : (tensor<?xui8>, tensor<?xui8>) -> tensor<?xi1>
  return
}

// CHECK-LABEL: func @scan(
// CHECK:         scf.for
// CHECK:           scf.for
// CHECK:             arith.maxui
func.func @scan(%x: tensor<2x?xui8>) -> tensor<2x?xui8> {
  %0 = q.scan max %x : tensor<2x?xui8> -> tensor<2x?xui8>
  return %0 : tensor<2x?xui8>
}

// CHECK-LABEL: func @scatter(
// CHECK:         %[[INSIDE:.+]] = arith.cmpi ult
// CHECK:         scf.if %[[INSIDE]]
// CHECK:           arith.addf
func.func @scatter(%x: tensor<?xf32>, %i: tensor<3xi64>, %v: tensor<3xf32>) -> tensor<?xf32> {
  %0 = q.scatter sum %x, %i, %v : (tensor<?xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
