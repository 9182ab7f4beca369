// RUN: %python -m export_parts %s %t | FileCheck %s

//--- clamps --opset=11 | --opset=7
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %zero = q.constant dense<0.0> : tensor<f32>
  %six = q.constant dense<6.0> : tensor<f32>
  %zeros = q.broadcast %zero [] to [2] : tensor<f32> -> tensor<2xf32>
  %sixes = q.broadcast %six [] to [2] : tensor<f32> -> tensor<2xf32>
  %0 = q.elementwise max %x, %zeros : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = q.elementwise min %0, %sixes : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = q.elementwise min %x, %sixes : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %3 = q.elementwise max %x, %sixes : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2, %3 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
// CHECK-LABEL: part clamps --opset=11:
// CHECK-NEXT: output_0 = Relu(input_0)
// CHECK-NEXT: output_1 = Clip(input_0, float32(0.0), float32(6.0))
// CHECK-NEXT: output_2 = Clip(input_0, float32(-inf), float32(6.0))
// CHECK-NEXT: output_3 = Clip(input_0, float32(6.0), float32(inf))
// CHECK-LABEL: part clamps --opset=7:
// CHECK-NEXT: output_0 = Relu(input_0)
// CHECK-NEXT: output_1 = Clip <max = 6.0, min = 0.0> (input_0)
// CHECK-NEXT: output_2 = Clip <max = 6.0, min = -inf> (input_0)
// CHECK-NEXT: output_3 = Clip <max = inf, min = 6.0> (input_0)

//--- limit-beyond-float32 --opset=10
func.func @main(%x: tensor<2xf64>) -> tensor<2xf64> {
  %c = q.constant dense<0.1> : tensor<f64>
  %limits = q.broadcast %c [] to [2] : tensor<f64> -> tensor<2xf64>
  %0 = q.elementwise max %x, %limits : (tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}
// CHECK-LABEL: part limit-beyond-float32 --opset=10:
// CHECK-NEXT: output_0 = Max(input_0, float64(0.1))

//--- integer-clamp | --opset=11
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %zero = q.constant dense<0> : tensor<i8>
  %zeros = q.broadcast %zero [] to [2] : tensor<i8> -> tensor<2xi8>
  %0 = q.elementwise max %x, %zeros : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
// CHECK-LABEL: part integer-clamp:
// CHECK-NEXT: output_0 = Clip(input_0, int8(0))
// CHECK-LABEL: part integer-clamp --opset=11:
// CHECK-NEXT: t0 = Cast <to = float32> (input_0)
// CHECK: = Clip(t0,
// CHECK-NEXT: output_0 = Cast <to = int8>

//--- limits-that-may-be-nan
func.func @main(%x: tensor<2xf32>, %limit: tensor<f32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %nan = q.constant dense<0x7FC00000> : tensor<f32>
  %nans = q.broadcast %nan [] to [2] : tensor<f32> -> tensor<2xf32>
  %limits = q.broadcast %limit [] to [2] : tensor<f32> -> tensor<2xf32>
  %0 = q.elementwise max %x, %nans : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = q.elementwise min %x, %limits : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
// CHECK-LABEL: part limits-that-may-be-nan:
// CHECK-NEXT: output_0 = Max(input_0, float32(nan))
// CHECK-NEXT: output_1 = Min(input_0, input_1)

//--- leaks --opset=7
func.func @main(%x: tensor<2x3xf32>, %slopes: tensor<2xf32>, %each: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %zero = q.constant dense<0.0> : tensor<f32>
  %slope = q.constant dense<0.25> : tensor<f32>
  %zeros = q.broadcast %zero [] to [2, 3] : tensor<f32> -> tensor<2x3xf32>
  %negative = q.elementwise less %x, %zeros : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %0 = q.broadcast %slope [] to [2, 3] : tensor<f32> -> tensor<2x3xf32>
  %1 = q.elementwise mul %x, %0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = q.elementwise select %negative, %1, %x : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = q.broadcast %slopes [0] to [2, 3] : tensor<2xf32> -> tensor<2x3xf32>
  %4 = q.elementwise mul %x, %3 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %5 = q.elementwise select %negative, %4, %x : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %6 = q.elementwise mul %x, %each : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %7 = q.elementwise select %negative, %6, %x : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %2, %5, %7 : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}
// CHECK-LABEL: part leaks --opset=7:
// CHECK-NEXT: output_0 = LeakyRelu <alpha = 0.25> (input_0)
// CHECK-NEXT: t0 = Unsqueeze <axes = [1]> (input_1)
// CHECK-NEXT: output_1 = PRelu(input_0, t0)
// CHECK-NEXT: output_2 = PRelu(input_0, input_2)

//--- not-leaks
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %zero = q.constant dense<0.0> : tensor<f32>
  %one = q.constant dense<1.0> : tensor<f32>
  %zeros = q.broadcast %zero [] to [2] : tensor<f32> -> tensor<2xf32>
  %ones = q.broadcast %one [] to [2] : tensor<f32> -> tensor<2xf32>
  %product = q.elementwise mul %x, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %square = q.elementwise mul %y, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %0 = q.elementwise less %x, %ones : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %1 = q.elementwise less %y, %zeros : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %2 = q.elementwise less %x, %zeros : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %3 = q.elementwise select %0, %product, %x : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %4 = q.elementwise select %1, %product, %x : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %5 = q.elementwise select %2, %square, %x : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %3, %4, %5 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
// CHECK-LABEL: part not-leaks:
// CHECK: output_0 = Where(
// CHECK-NEXT: output_1 = Where(
// CHECK-NEXT: output_2 = Where(

//--- hard-sigmoid
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %c0 = q.constant dense<0.0> : tensor<f32>
  %c1 = q.constant dense<1.0> : tensor<f32>
  %alpha = q.constant dense<0.25> : tensor<f32>
  %beta = q.constant dense<0.5> : tensor<f32>
  %zeros = q.broadcast %c0 [] to [2] : tensor<f32> -> tensor<2xf32>
  %ones = q.broadcast %c1 [] to [2] : tensor<f32> -> tensor<2xf32>
  %alphas = q.broadcast %alpha [] to [2] : tensor<f32> -> tensor<2xf32>
  %betas = q.broadcast %beta [] to [2] : tensor<f32> -> tensor<2xf32>
  %0 = q.elementwise mul %x, %alphas : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = q.elementwise add %0, %betas : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = q.elementwise max %1, %zeros : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %3 = q.elementwise min %2, %ones : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %4 = q.elementwise min %2, %betas : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %3, %4 : tensor<2xf32>, tensor<2xf32>
}
// CHECK-LABEL: part hard-sigmoid:
// CHECK-DAG: output_0 = HardSigmoid <alpha = 0.25, beta = 0.5> (input_0)
// CHECK-DAG: output_1 = Clip({{t.}}, float32(0.0), float32(0.5))
