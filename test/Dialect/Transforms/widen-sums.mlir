// RUN: q-opt %s --q-widen-sums | FileCheck %s

// RUN: rm -rf %t && mkdir %t
// RUN: q-opt %s --q-widen-sums -o %t/after.mlir
// RUN: q-run --target=evaluator %s --input-shape=3x2x40 --output-dir=%t/before
// RUN: q-run --target=evaluator %t/after.mlir --input-shape=3x2x40 --output-dir=%t/after
// RUN: cat %t/before/*.pb > %t/before.all && cat %t/after/*.pb > %t/after.all
// RUN: cmp %t/before.all %t/after.all

// CHECK-LABEL: func @main(
// CHECK:         %[[WIDE:.+]] = q.cast %arg0 : tensor<?x2x40xbf16> -> tensor<?x2x40xf32>
// CHECK-NEXT:    %[[MEAN:.+]] = q.reduce mean %[[WIDE]]
// CHECK-NEXT:    q.cast %[[MEAN]] : tensor<?x2xf32> -> tensor<?x2xbf16>
// CHECK:         q.pool sum {{.+}} -> tensor<?x2x38xf32>
// CHECK-NEXT:    q.cast {{.+}} -> tensor<?x2x38xbf16>
// CHECK:         q.softmax {{.+}} -> tensor<?x2x40xf32>
// CHECK-NEXT:    q.cast {{.+}} -> tensor<?x2x40xbf16>
// CHECK:         q.sort descending {{.+}} : tensor<?x2x40xf32> -> tensor<?x2x?xi64>
// CHECK-NEXT:    return
func.func @main(%x: tensor<?x2x40xbf16>)
    -> (tensor<?x2xbf16>, tensor<?x2x38xbf16>, tensor<?x2x40xbf16>, tensor<?x2x?xi64>) {
  %n = q.dim %x, 0 : tensor<?x2x40xbf16>
  %0 = q.reduce mean %x [2] : tensor<?x2x40xbf16> -> tensor<?x2xbf16>
  %1 = q.pool sum %x [3] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<?x2x40xbf16> -> tensor<?x2x38xbf16>
  %2 = q.softmax %x [2] : tensor<?x2x40xbf16> -> tensor<?x2x40xbf16>
  %3 = q.sort descending %x [%n] : tensor<?x2x40xbf16> -> tensor<?x2x?xi64>
  return %0, %1, %2, %3 : tensor<?x2xbf16>, tensor<?x2x38xbf16>, tensor<?x2x40xbf16>, tensor<?x2x?xi64>
}

// CHECK-LABEL: func @contractions(
// CHECK:         q.matmul {{.+}} : (tensor<?x2x2xf32>, tensor<2x2xf32>)
// CHECK:         q.conv {{.+}} : (tensor<?x2x2xf32>, tensor<2x2x1xf32>)
// CHECK-NEXT:    return
func.func @contractions(%x: tensor<?x2x2xf16>, %w: tensor<2x2xf16>, %f: tensor<2x2x1xf16>)
    -> (tensor<?x2x2xf32>, tensor<?x2x2xf32>) {
  %0 = q.matmul %x, %w : (tensor<?x2x2xf16>, tensor<2x2xf16>) -> tensor<?x2x2xf32>
  %1 = q.conv %x, %f {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x2xf16>, tensor<2x2x1xf16>) -> tensor<?x2x2xf32>
  return %0, %1 : tensor<?x2x2xf32>, tensor<?x2x2xf32>
}

// CHECK-LABEL: func @nothing_to_widen(
// CHECK-NEXT:    q.elementwise add %arg0
// CHECK-NEXT:    q.reduce sum %arg1
// CHECK-NEXT:    return
func.func @nothing_to_widen(%x: tensor<?xf16>, %y: tensor<?xf64>) -> (tensor<?xf16>, tensor<f64>) {
  %0 = q.elementwise add %x, %x : (tensor<?xf16>, tensor<?xf16>) -> tensor<?xf16>
  %1 = q.reduce sum %y [0] : tensor<?xf64> -> tensor<f64>
  return %0, %1 : tensor<?xf16>, tensor<f64>
}
