// RUN: %python -m export_parts %s %t | FileCheck %s

//--- newest --opset=26
func.func @main(%x: tensor<?xf32>) -> tensor<?xi32> {
  %0 = q.scan product %x : tensor<?xf32> -> tensor<?xf32>
  %1 = q.bitcast %0 : tensor<?xf32> -> tensor<?xi32>
  return %1 : tensor<?xi32>
}
// CHECK-LABEL: part newest
// CHECK: CumProd(input_0
// CHECK: BitCast

//--- running-max !
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.scan max %x : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
// CHECK-LABEL: part running-max
// CHECK: ONNX has no running max

//--- scatter-min --opset=18 | --opset=16 !
func.func @main(%x: tensor<4xf32>, %i: tensor<?xi64>, %v: tensor<?xf32>) -> tensor<4xf32> {
  %0 = q.scatter min %x, %i, %v : (tensor<4xf32>, tensor<?xi64>, tensor<?xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
// CHECK-LABEL: part scatter-min
// CHECK: ScatterND
// CHECK: a scatter's min needs opset 18
