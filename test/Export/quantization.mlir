// RUN: %python -m export_parts %s %t | FileCheck %s

//--- per-tensor --opset=10 | --opset=9 !
func.func @main(%x: tensor<?xf32>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<?xf32> {
  %0 = q.quantize %x, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  %1 = q.dequantize %0, %s, %z : (tensor<?xi8>, tensor<f32>, tensor<i8>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
// CHECK-LABEL: part per-tensor --opset=10:
// CHECK-NEXT: t0 = QuantizeLinear(input_0, input_1, input_2)
// CHECK-NEXT: output_0 = DequantizeLinear(t0, input_1, input_2)
// CHECK-LABEL: part per-tensor --opset=9 !:
// CHECK-NEXT: line 2: QuantizeLinear: the operator does not exist in opset 9; the model needs opset 10

//--- per-axis --opset=13 | --opset=12 !
func.func @main(%x: tensor<3x?xf32>, %s: tensor<3xf32>, %z: tensor<3xui8>) -> tensor<3x?xui8> {
  %0 = q.quantize %x, %s, %z {axis = 0} : (tensor<3x?xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<3x?xui8>
  return %0 : tensor<3x?xui8>
}
// CHECK-LABEL: part per-axis --opset=13:
// CHECK-NEXT: output_0 = QuantizeLinear <axis = 0> (input_0, input_1, input_2)
// CHECK-LABEL: part per-axis --opset=12 !:
// CHECK-NEXT: QuantizeLinear{{.*}}axis{{.*}}; the model needs opset 13

//--- blocked | --opset=20 !
func.func @main(%x: tensor<2x7xi8>, %s: tensor<2x3xf32>, %z: tensor<2x3xi8>) -> tensor<2x7xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 1, block_size = 3} : (tensor<2x7xi8>, tensor<2x3xf32>, tensor<2x3xi8>) -> tensor<2x7xf32>
  return %0 : tensor<2x7xf32>
}
// CHECK-LABEL: part blocked:
// CHECK-NEXT: output_0 = DequantizeLinear <axis = 1, block_size = 3> (input_0, input_1, input_2)
// CHECK-LABEL: part blocked --opset=20 !:
// CHECK-NEXT: DequantizeLinear{{.*}}block{{.*}}; the model needs opset 21

//--- four-bits --opset=20 !
func.func @main(%x: tensor<2xf32>, %s: tensor<f32>, %z: tensor<i4>) -> tensor<2xi4> {
  %0 = q.quantize %x, %s, %z : (tensor<2xf32>, tensor<f32>, tensor<i4>) -> tensor<2xi4>
  return %0 : tensor<2xi4>
}
// CHECK-LABEL: part four-bits --opset=20 !:
// CHECK-NEXT: int4 in opset 20; the model needs opset 21

//--- float8 --opset=19
func.func @main(%x: tensor<2xf32>, %s: tensor<f32>) -> (tensor<2xf8E5M2>, tensor<2xf8E5M2>) {
  %z = q.constant dense<0.0> : tensor<f8E5M2>
  %0 = q.quantize %x, %s, %z {saturate} : (tensor<2xf32>, tensor<f32>, tensor<f8E5M2>) -> tensor<2xf8E5M2>
  %1 = q.quantize %x, %s, %z : (tensor<2xf32>, tensor<f32>, tensor<f8E5M2>) -> tensor<2xf8E5M2>
  return %0, %1 : tensor<2xf8E5M2>, tensor<2xf8E5M2>
}
// CHECK-LABEL: part float8 --opset=19:
// CHECK-NEXT: output_0 = QuantizeLinear(input_0, input_1, float8_e5m2(0.0))
// CHECK-NEXT: output_1 = QuantizeLinear <saturate = 0> (input_0, input_1, float8_e5m2(0.0))

//--- float-zero-point-is-not-read
func.func @main(%x: tensor<3xf8E4M3FN>, %s: tensor<3xf32>, %z: tensor<3xf8E4M3FN>) -> tensor<3xf32> {
  %0 = q.dequantize %x, %s, %z {axis = 0} : (tensor<3xf8E4M3FN>, tensor<3xf32>, tensor<3xf8E4M3FN>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
// CHECK-LABEL: part float-zero-point-is-not-read:
// CHECK: output_0 = DequantizeLinear <axis = 0> (input_0, input_1{{(, t.|, float8_e4m3fn.*)?}})
// CHECK-NEXT: return

//--- int32-divides-in-float64 --opset=13 | --opset=23
func.func @main(%x: tensor<2xi32>, %z: tensor<i8>) -> tensor<2xi8> {
  %s = q.constant dense<0.5> : tensor<f64>
  %0 = q.cast %x : tensor<2xi32> -> tensor<2xf64>
  %1 = q.quantize %0, %s, %z : (tensor<2xf64>, tensor<f64>, tensor<i8>) -> tensor<2xi8>
  return %1 : tensor<2xi8>
}
// CHECK-LABEL: part int32-divides-in-float64 --opset=13:
// CHECK-NEXT: output_0 = QuantizeLinear(input_0, float32(0.5), input_1)
// CHECK-LABEL: part int32-divides-in-float64 --opset=23:
// CHECK-NEXT: output_0 = QuantizeLinear <precision = float64> (input_0, float32(0.5), input_1)

//--- float32-divides-in-float64 | --opset=22 !
func.func @main(%x: tensor<2xf32>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<2xi8> {
  %0 = q.cast %x : tensor<2xf32> -> tensor<2xf64>
  %1 = q.cast %s : tensor<f32> -> tensor<f64>
  %2 = q.quantize %0, %1, %z : (tensor<2xf64>, tensor<f64>, tensor<i8>) -> tensor<2xi8>
  return %2 : tensor<2xi8>
}
// CHECK-LABEL: part float32-divides-in-float64:
// CHECK-NEXT: output_0 = QuantizeLinear <precision = float64> (input_0, input_1, input_2)
// CHECK-LABEL: part float32-divides-in-float64 --opset=22 !:
// CHECK-NEXT: in opset 22; the model needs opset 23

//--- true-float64 --opset=21 !
func.func @main(%x: tensor<2xf64>, %s: tensor<f64>, %z: tensor<i8>) -> tensor<2xi8> {
  %0 = q.quantize %x, %s, %z : (tensor<2xf64>, tensor<f64>, tensor<i8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
// CHECK-LABEL: part true-float64 --opset=21 !:
// CHECK-NEXT: QuantizeLinear: input 'x' cannot be double in opset 21{{$}}

//--- half-scale --opset=19 | --opset=18
func.func @main(%x: tensor<2xi8>, %s: tensor<f16>, %z: tensor<i8>) -> tensor<2xf16> {
  %0 = q.dequantize %x, %s, %z : (tensor<2xi8>, tensor<f16>, tensor<i8>) -> tensor<2xf16>
  return %0 : tensor<2xf16>
}
// CHECK-LABEL: part half-scale --opset=19:
// CHECK-NEXT: output_0 = DequantizeLinear(input_0, input_1, input_2)
// CHECK-LABEL: part half-scale --opset=18:
// CHECK-NEXT: t0 = Cast <to = float32> (input_1)
// CHECK-NEXT: t1 = DequantizeLinear(input_0, t0, input_2)
// CHECK-NEXT: output_0 = Cast <to = float16> (t1)

//--- result-narrower-than-scale
func.func @main(%x: tensor<2xi8>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<2xbf16> {
  %0 = q.dequantize %x, %s, %z : (tensor<2xi8>, tensor<f32>, tensor<i8>) -> tensor<2xbf16>
  return %0 : tensor<2xbf16>
}
// CHECK-LABEL: part result-narrower-than-scale:
// CHECK-NEXT: t0 = DequantizeLinear(input_0, input_1, input_2)
// CHECK-NEXT: output_0 = Cast <to = bfloat16> (t0)

//--- exponent-scale | --opset=23 !
func.func @main(%x: tensor<2xi8>, %s: tensor<f8E8M0FNU>, %z: tensor<i8>) -> tensor<2xf16> {
  %0 = q.dequantize %x, %s, %z : (tensor<2xi8>, tensor<f8E8M0FNU>, tensor<i8>) -> tensor<2xf16>
  return %0 : tensor<2xf16>
}
// CHECK-LABEL: part exponent-scale:
// CHECK-NEXT: output_0 = DequantizeLinear <output_dtype = float16> (input_0, input_1, input_2)
// CHECK-LABEL: part exponent-scale --opset=23 !:
// CHECK-NEXT: ; the model needs opset 24

//--- sums
func.func @main(%x: tensor<2xi32>, %s: tensor<f32>) -> tensor<2xf32> {
  %z = q.constant dense<0> : tensor<i32>
  %0 = q.dequantize %x, %s, %z : (tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
// CHECK-LABEL: part sums:
// CHECK-NEXT: output_0 = DequantizeLinear(input_0, input_1, int32(0))

//--- sums-with-zero-point !
func.func @main(%x: tensor<2xi32>, %s: tensor<f32>) -> tensor<2xf32> {
  %z = q.constant dense<1> : tensor<i32>
  %0 = q.dequantize %x, %s, %z : (tensor<2xi32>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
// CHECK-LABEL: part sums-with-zero-point !:
// CHECK-NEXT: line 3: DequantizeLinear needs a zero point of 0 for 32 bits{{$}}

//--- requantize
func.func @main(%x: tensor<?x2xi32>, %s: tensor<2xf32>, %z: tensor<2xi8>) -> tensor<?x2xi8> {
  %0 = q.requantize %x, %s, %z {axis = 1} : (tensor<?x2xi32>, tensor<2xf32>, tensor<2xi8>) -> tensor<?x2xi8>
  return %0 : tensor<?x2xi8>
}
// CHECK-LABEL: part requantize:
// CHECK-NEXT: t0 = DequantizeLinear <axis = 1> (input_0, input_1)
// CHECK-NEXT: output_0 = QuantizeLinear <axis = 1> (t0, float32([1.0, 1.0]), input_2)

//--- requantize-unknown-channels
func.func @main(%x: tensor<?xi32>, %s: tensor<?xf32>, %z: tensor<?xi8>) -> tensor<?xi8> {
  %0 = q.requantize %x, %s, %z {axis = 0} : (tensor<?xi32>, tensor<?xf32>, tensor<?xi8>) -> tensor<?xi8>
  return %0 : tensor<?xi8>
}
// CHECK-LABEL: part requantize-unknown-channels:
// CHECK-NEXT: t0 = DequantizeLinear <axis = 0> (input_0, input_1)
// CHECK-NEXT: t1 = Shape(input_1)
// CHECK-NEXT: t2 = Expand(float32(1.0), t1)
// CHECK-NEXT: output_0 = QuantizeLinear <axis = 0> (t0, t2, input_2)
