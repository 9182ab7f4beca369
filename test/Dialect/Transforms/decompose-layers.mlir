// RUN: q-opt %s --q-decompose --canonicalize --cse | FileCheck %s --implicit-check-not=q.softmax
// RUN: q-opt %s --q-decompose=keep=norm,softmax | FileCheck %s --check-prefix=KEPT

// CHECK-LABEL: func @norm_rounds_once(
// CHECK:         %[[X:.+]] = q.cast %arg0 {{.+}} -> tensor<?x8xf32>
// CHECK:         q.reduce mean %[[X]] [1]
// CHECK:         %[[D:.+]] = q.elementwise sub %[[X]]
// CHECK:         q.elementwise mul %[[D]], %[[D]]
// CHECK:         q.elementwise sqrt {{.+}} -> tensor<?xf32>
// CHECK:         %[[Y:.+]] = q.elementwise div %[[D]]
// CHECK-NEXT:    q.cast %[[Y]] {{.+}} -> tensor<?x8xf16>
// KEPT-LABEL:  func @norm_rounds_once(
// KEPT-NEXT:     q.norm centered %arg0
func.func @norm_rounds_once(%x: tensor<?x8xf16>) -> tensor<?x8xf16> {
  %0 = q.norm centered %x [1] {epsilon = 1.0e-5 : f32} : tensor<?x8xf16> -> tensor<?x8xf16>
  return %0 : tensor<?x8xf16>
}

// CHECK-LABEL: func @rotary_joins_halves(
// CHECK:         q.slice %arg0 [0, 0] [%{{.+}}, 4]
// CHECK:         q.slice %arg0 [0, 4] [%{{.+}}, 4]
// CHECK:         %[[FIRST:.+]] = q.elementwise sub
// CHECK:         %[[SECOND:.+]] = q.elementwise add
// CHECK-NEXT:    q.concat %[[FIRST]], %[[SECOND]] {axis = 1 : i64}
!rows = tensor<?x8xf32>
func.func @rotary_joins_halves(%x: !rows, %c: !rows, %s: !rows) -> !rows {
  %0 = q.rotary %x, %c, %s : (!rows, !rows, !rows) -> !rows
  return %0 : !rows
}

// CHECK-LABEL: func @groups_are_not_repeated(
// CHECK:         q.matmul {{.+}} (tensor<1x2x6x8xf32>, tensor<1x2x8x?xf32>)
// CHECK:         q.reduce max {{.+}} tensor<1x4x3x?xf32>
// CHECK:         q.matmul %{{.+}}, %arg1 : (tensor<1x2x6x?xf32>, tensor<1x2x?x8xf32>)
// KEPT-LABEL:  func @groups_are_not_repeated(
// KEPT:          q.softmax
!query = tensor<1x3x4x8xf32>
!keys = tensor<1x2x?x8xf32>
func.func @groups_are_not_repeated(%q: !query, %k: !keys) -> !query {
  %0 = q.attention %q, %k, %k {scale = 0.25 : f32} : (!query, !keys, !keys) -> !query
  return %0 : !query
}
