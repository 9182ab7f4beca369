// RUN: not q-run %s --verify --optimize=false 2>&1 | FileCheck %s

// Compiled code sums in float32 and loses the 1, which the evaluator's double keeps.
// CHECK: error: {{.*}} output 'output_0' has 0 at [], but the evaluator gives 1
func.func @main(%noise: tensor<3xf32>) -> tensor<f32> {
  %terms = q.constant dense<[1.0e8, 1.0, -1.0e8]> : tensor<3xf32>
  %none = q.elementwise sub %noise, %noise : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %x = q.elementwise add %terms, %none : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %sum = q.reduce sum %x [0] : tensor<3xf32> -> tensor<f32>
  return %sum : tensor<f32>
}
