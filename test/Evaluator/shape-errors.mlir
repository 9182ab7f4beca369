// RUN: q-run --target=evaluator %s --input-shape=1x1x4 --input-shape=1x1x4 | FileCheck %s --check-prefix=FITS
// RUN: not q-run --target=evaluator %s --input-shape=1x1x4 --input-shape=1x1x5 2>&1 | FileCheck %s --check-prefix=EQUAL
// RUN: not q-run --target=evaluator %s --input-shape=1x1x1 --input-shape=1x1x1 2>&1 | FileCheck %s --check-prefix=LEAST
// RUN: not q-run --target=evaluator %s --input-shape=1x1x3 --input-shape=1x1x3 2>&1 | FileCheck %s --check-prefix=MOST
// RUN: not q-run --target=evaluator %s --input-shape=1x1x6 --input-shape=1x1x6 2>&1 | FileCheck %s --check-prefix=COUNT

// FITS:  output_0: float32[3]
// EQUAL: error: {{.*}}q.elementwise: expected axis 2 of operand 1 to be 4, got 5
// LEAST: error: {{.*}}q.pool: expected the padded size of axis 2 to be at least 2, got 1
// MOST:  error: {{.*}}q.slice: expected the highest index on axis 2 to be at most 1, got 2
// COUNT: error: {{.*}}q.reshape: expected the number of elements to be 5, got 3

func.func @main(%x: tensor<1x1x?xf32>, %y: tensor<1x1x?xf32>) -> tensor<3xf32> {
  %0 = q.elementwise add %x, %y : (tensor<1x1x?xf32>, tensor<1x1x?xf32>) -> tensor<1x1x?xf32>
  %1 = q.pool max %0 [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x?xf32> -> tensor<1x1x?xf32>
  %2 = q.slice %1 [0, 0, 0] [1, 1, 3] [1, 1, 1] : tensor<1x1x?xf32> -> tensor<1x1x3xf32>
  %3 = q.reshape %1 [3] : tensor<1x1x?xf32> -> tensor<3xf32>
  return %3 : tensor<3xf32>
}
