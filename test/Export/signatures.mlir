// RUN: %python -m export_parts %s %t | FileCheck %s

//--- unnamed-ports-are-numbered
func.func @main(%x: tensor<2xf32> {q.name = ""}, %y: tensor<2xf32> {q.name = "y"}) -> (tensor<2xf32>, tensor<2xf32> {q.name = "y"}) {
  return %x, %y : tensor<2xf32>, tensor<2xf32>
}
// CHECK-LABEL: part unnamed-ports-are-numbered:
// CHECK-NEXT: output_0 = Identity(input_0)
// CHECK-NEXT: return output_0, y

//--- inputs-of-one-name !
func.func @main(%x: tensor<2xf32> {q.name = "x"}, %y: tensor<2xf32> {q.name = "x"}) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
// CHECK-LABEL: part inputs-of-one-name !:
// CHECK-NEXT: two inputs are named 'x'

//--- tensors-of-one-name !
func.func @main(%x: tensor<2xf32> {q.name = "x"}) -> (tensor<2xf32> {q.name = "x"}) {
  %0 = q.elementwise neg %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
// CHECK-LABEL: part tensors-of-one-name !:
// CHECK-NEXT: two tensors are named 'x'

//--- no-result !
func.func @main() {
  return
}
// CHECK-LABEL: part no-result !:
// CHECK-NEXT: expected a function @main with one block and a result

//--- no-main !
func.func @other(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
// CHECK-LABEL: part no-main !:
// CHECK-NEXT: @main

//--- scalar-input !
func.func @main(%n: index, %x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
// CHECK-LABEL: part scalar-input !:
// CHECK-NEXT: {{input|argument}} 0

//--- operation-without-a-place --opset=13 !
func.func @main(%x: tensor<4xf32>) -> tensor<5xf32> {
  %0 = q.pad %x mode wrap low [1] high [0] : tensor<4xf32> -> tensor<5xf32> loc(unknown)
  return %0 : tensor<5xf32>
}
// CHECK-LABEL: part operation-without-a-place --opset=13 !:
// CHECK-NEXT: q.pad: Pad cannot wrap in opset 13

//--- unused-operation-is-not-refused --opset=13
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = q.pad %x mode wrap low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  return %x : tensor<4xf32>
}
// CHECK-LABEL: part unused-operation-is-not-refused --opset=13:
// CHECK-NEXT: output_0 = Identity(input_0)

//--- type-that-no-node-checks --opset=13 !
func.func @main() -> tensor<3xi4> {
  %0 = q.constant dense<[-8, 7, -1]> : tensor<3xi4>
  return %0 : tensor<3xi4>
}
// CHECK-LABEL: part type-that-no-node-checks --opset=13 !:
// CHECK-NEXT: int4{{.*}}; the model needs opset 21
