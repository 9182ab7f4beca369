// RUN: q-opt %s --q-decompose | FileCheck %s
// RUN: q-opt %s --q-decompose -o %t.mlir
// RUN: q-run --target=evaluator %t.mlir | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: func @softmax(
// CHECK:         %[[MAX:.+]] = q.reduce max %arg0 [1]
// CHECK:         %[[MAXES:.+]] = q.broadcast %[[MAX]] [0, 2] to [%{{.+}}, 3, 4]
// CHECK-NEXT:    %[[SHIFTED:.+]] = q.elementwise sub %arg0, %[[MAXES]]
// CHECK-NEXT:    %[[EXP:.+]] = q.elementwise exp %[[SHIFTED]]
// CHECK-NEXT:    %[[SUM:.+]] = q.reduce sum %[[EXP]] [1]
// CHECK:         %[[SUMS:.+]] = q.broadcast %[[SUM]] [0, 2]
// CHECK-NEXT:    %[[Y:.+]] = q.elementwise div %[[EXP]], %[[SUMS]]
// CHECK-NEXT:    return %[[Y]]
func.func @softmax(%x: tensor<?x3x4xf32>) -> tensor<?x3x4xf32> {
  %0 = q.softmax %x [1] : tensor<?x3x4xf32> -> tensor<?x3x4xf32>
  return %0 : tensor<?x3x4xf32>
}

// CHECK-LABEL: func @one_pass_suffices(
// CHECK:         q.reduce {{.+}} -> tensor<f32>
// CHECK-NEXT:    return
func.func @one_pass_suffices(%x: tensor<3xf32>) -> tensor<f32> {
  %0 = q.reduce mean %x [0] : tensor<3xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// VALUES: float32[2, 2] = [0.268941, 0.731059, 0, 1]
// VALUES: float32[2, 2] = [0.155362, 0.422319, 0, 0.422319]
func.func @main() -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %x = q.constant dense<[[1000.0, 1001.0], [0xFF800000, 1001.0]]> : tensor<2x2xf32>
  %0 = q.softmax %x [1] : tensor<2x2xf32> -> tensor<2x2xf32>
  %1 = q.softmax %x [0, 1] : tensor<2x2xf32> -> tensor<2x2xf32>
  return %0, %1 : tensor<2x2xf32>, tensor<2x2xf32>
}
