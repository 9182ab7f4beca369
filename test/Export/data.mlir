// RUN: %python -m export_parts %s %t | FileCheck %s

//--- one-unknown-size-is-minus-one
func.func @main(%x: tensor<?x6xf32>) -> tensor<?x2x3xf32> {
  %n = q.dim %x, 0 : tensor<?x6xf32>
  %0 = q.reshape %x [%n, 2, 3] : tensor<?x6xf32> -> tensor<?x2x3xf32>
  return %0 : tensor<?x2x3xf32>
}
// CHECK-LABEL: part one-unknown-size-is-minus-one:
// CHECK-NEXT: output_0 = Reshape(input_0, int64([-1, 2, 3]))

//--- two-unknown-sizes --opset=14 | --opset=13
func.func @main(%x: tensor<?x?x6xf32>) -> tensor<?x2x3x?xf32> {
  %n = q.dim %x, 0 : tensor<?x?x6xf32>
  %m = q.dim %x, 1 : tensor<?x?x6xf32>
  %0 = q.reshape %x [%m, 2, 3, %n] : tensor<?x?x6xf32> -> tensor<?x2x3x?xf32>
  return %0 : tensor<?x2x3x?xf32>
}
// CHECK-LABEL: part two-unknown-sizes --opset=14:
// CHECK: [[N:t.]] = Gather({{t.}}, int64([0]))
// CHECK: [[M:t.]] = Gather({{t.}}, int64([1]))
// CHECK-NEXT: [[SHAPE:t.]] = Concat <axis = 0> ([[M]], int64([2]), int64([3]), [[N]])
// CHECK-NEXT: output_0 = Reshape <allowzero = 1> (input_0, [[SHAPE]])
// CHECK-LABEL: part two-unknown-sizes --opset=13:
// CHECK: output_0 = Reshape(input_0,

//--- axes-of-size-one --opset=13 | --opset=12
func.func @main(%x: tensor<?x1x?xf32>) -> (tensor<1x?x1x?x1xf32>, tensor<?x?xf32>, tensor<?x?xf32>) {
  %n = q.dim %x, 0 : tensor<?x1x?xf32>
  %m = q.dim %x, 2 : tensor<?x1x?xf32>
  %0 = q.reshape %x [1, %n, 1, %m, 1] : tensor<?x1x?xf32> -> tensor<1x?x1x?x1xf32>
  %1 = q.reshape %x [%n, %m] : tensor<?x1x?xf32> -> tensor<?x?xf32>
  %2 = q.reshape %x [%m, %n] : tensor<?x1x?xf32> -> tensor<?x?xf32>
  return %0, %1, %2 : tensor<1x?x1x?x1xf32>, tensor<?x?xf32>, tensor<?x?xf32>
}
// CHECK-LABEL: part axes-of-size-one --opset=13:
// CHECK: output_0 = Unsqueeze(input_0, int64([0, 4]))
// CHECK-NEXT: output_1 = Squeeze(input_0, int64([1]))
// CHECK: output_2 = Reshape(
// CHECK-LABEL: part axes-of-size-one --opset=12:
// CHECK: output_0 = Unsqueeze <axes = [0, 4]> (input_0)
// CHECK-NEXT: output_1 = Squeeze <axes = [1]> (input_0)

//--- size-of-zero --opset=14 | --opset=13 !
func.func @main(%x: tensor<6x0xf32>) -> tensor<0x2x3xf32> {
  %0 = q.reshape %x [0, 2, 3] : tensor<6x0xf32> -> tensor<0x2x3xf32>
  return %0 : tensor<0x2x3xf32>
}
// CHECK-LABEL: part size-of-zero --opset=14:
// CHECK-NEXT: output_0 = Reshape <allowzero = 1> (input_0, int64([0, 2, 3]))
// CHECK-LABEL: part size-of-zero --opset=13 !:
// CHECK-NEXT: Reshape{{.*}}allowzero{{.*}}; the model needs opset 14

//--- transpose-and-concat
func.func @main(%x: tensor<2x?x4xi8>, %y: tensor<4x5x?xi8>) -> tensor<4x7x?xi8> {
  %0 = q.transpose %x [2, 0, 1] : tensor<2x?x4xi8> -> tensor<4x2x?xi8>
  %1 = q.concat %0, %y {axis = 1} : (tensor<4x2x?xi8>, tensor<4x5x?xi8>) -> tensor<4x7x?xi8>
  return %1 : tensor<4x7x?xi8>
}
// CHECK-LABEL: part transpose-and-concat:
// CHECK-NEXT: t0 = Transpose <perm = [2, 0, 1]> (input_0)
// CHECK-NEXT: output_0 = Concat <axis = 1> (t0, input_1)

//--- broadcast-stays-small | --opset=7 !
func.func @main(%x: tensor<?xf32>) -> (tensor<4096x2xf32>, tensor<?x3xf32>) {
  %c = q.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %n = q.dim %x, 0 : tensor<?xf32>
  %0 = q.broadcast %c [1] to [4096, 2] : tensor<2xf32> -> tensor<4096x2xf32>
  %1 = q.broadcast %x [0] to [%n, 3] : tensor<?xf32> -> tensor<?x3xf32>
  return %0, %1 : tensor<4096x2xf32>, tensor<?x3xf32>
}
// CHECK-LABEL: part broadcast-stays-small:
// CHECK: output_0 = Expand(float32([1.0, 2.0]), int64([4096, 2]))
// CHECK-DAG: [[COLUMN:t.]] = Unsqueeze(input_0, int64([1]))
// CHECK-DAG: [[SHAPE:t.]] = Concat <axis = 0> ({{t.}}, int64([3]))
// CHECK: output_1 = Expand([[COLUMN]], [[SHAPE]])
// CHECK-LABEL: part broadcast-stays-small --opset=7 !:
// CHECK-NEXT: Expand: the operator does not exist in opset 7; the model needs opset 8

//--- slice-skips-whole-axes --opset=10 | --opset=9
func.func @main(%x: tensor<?x4x8xf32>) -> tensor<?x4x3xf32> {
  %n = q.dim %x, 0 : tensor<?x4x8xf32>
  %0 = q.slice %x [0, 0, 2] [%n, 4, 3] [1, 1, 1] : tensor<?x4x8xf32> -> tensor<?x4x3xf32>
  return %0 : tensor<?x4x3xf32>
}
// CHECK-LABEL: part slice-skips-whole-axes --opset=10:
// CHECK-NEXT: output_0 = Slice(input_0, int64([2]), int64([5]), int64([2]), int64([1]))
// CHECK-LABEL: part slice-skips-whole-axes --opset=9:
// CHECK-NEXT: output_0 = Slice <axes = [2], ends = [5], starts = [2]> (input_0)

//--- slice-backwards | --opset=9 !
func.func @main(%x: tensor<8x8xf32>) -> tensor<8x2xf32> {
  %0 = q.slice %x [7, 6] [8, 2] [-1, -2] : tensor<8x8xf32> -> tensor<8x2xf32>
  return %0 : tensor<8x2xf32>
}
// CHECK-LABEL: part slice-backwards:
// CHECK-NEXT: output_0 = Slice(input_0, int64([7, 6]), int64([-9223372036854775808, 2]), int64([0, 1]), int64([-1, -2]))
// CHECK-LABEL: part slice-backwards --opset=9 !:
// CHECK-NEXT: Slice{{.*}}; the model needs opset 10

//--- slice-of-nothing
func.func @main(%x: tensor<8xf32>) -> tensor<0xf32> {
  %0 = q.slice %x [3] [0] [-1] : tensor<8xf32> -> tensor<0xf32>
  return %0 : tensor<0xf32>
}
// CHECK-LABEL: part slice-of-nothing:
// CHECK-NEXT: output_0 = Slice(input_0, int64([0]), int64([0]), int64([0]), int64([-1]))

//--- slice-of-unknown-size
func.func @main(%x: tensor<9xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %n = q.dim %y, 0 : tensor<?xf32>
  %0 = q.slice %x [1] [%n] [2] : tensor<9xf32> -> tensor<?xf32>
  %1 = q.slice %x [8] [%n] [-1] : tensor<9xf32> -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}
// CHECK-LABEL: part slice-of-unknown-size:
// CHECK: t2 = Mul(t1, int64([2]))
// CHECK-NEXT: t3 = Add(int64([1]), t2)
// CHECK-NEXT: output_0 = Slice(input_0, int64([1]), t3, int64([0]), int64([2]))
// CHECK-NEXT: t4 = Mul(t1, int64([-1]))
// CHECK-NEXT: t5 = Add(int64([8]), t4)
// CHECK-NEXT: t6 = Less(t5, int64([0]))
// CHECK-NEXT: t7 = Where(t6, int64([-9223372036854775808]), t5)
// CHECK-NEXT: output_1 = Slice(input_0, int64([8]), t7, int64([0]), int64([-1]))

//--- pads --opset=11 | --opset=10
func.func @main(%x: tensor<?x4xf32>) -> (tensor<?x7xf32>, tensor<?x7xf32>, tensor<?x7xf32>) {
  %c = q.constant dense<1.5> : tensor<f32>
  %0 = q.pad %x, %c low [0, 1] high [0, 2] : tensor<?x4xf32> -> tensor<?x7xf32>
  %1 = q.pad %x mode edge low [0, 1] high [0, 2] : tensor<?x4xf32> -> tensor<?x7xf32>
  %2 = q.pad %x mode reflect low [0, 1] high [0, 2] : tensor<?x4xf32> -> tensor<?x7xf32>
  return %0, %1, %2 : tensor<?x7xf32>, tensor<?x7xf32>, tensor<?x7xf32>
}
// CHECK-LABEL: part pads --opset=11:
// CHECK-NEXT: output_0 = Pad(input_0, int64([0, 1, 0, 2]), float32(1.5))
// CHECK-NEXT: output_1 = Pad <mode = edge> (input_0, int64([0, 1, 0, 2]))
// CHECK-NEXT: output_2 = Pad <mode = reflect> (input_0, int64([0, 1, 0, 2]))
// CHECK-LABEL: part pads --opset=10:
// CHECK-NEXT: output_0 = Pad <pads = [0, 1, 0, 2], value = 1.5> (input_0)
// CHECK-NEXT: output_1 = Pad <mode = edge, pads = [0, 1, 0, 2]> (input_0)
// CHECK-NEXT: output_2 = Pad <mode = reflect, pads = [0, 1, 0, 2]> (input_0)

//--- wrap --opset=19 | --opset=18 !
func.func @main(%x: tensor<4xf32>) -> tensor<7xf32> {
  %0 = q.pad %x mode wrap low [1] high [2] : tensor<4xf32> -> tensor<7xf32>
  return %0 : tensor<7xf32>
}
// CHECK-LABEL: part wrap --opset=19:
// CHECK-NEXT: output_0 = Pad <mode = wrap> (input_0, int64([1, 2]))
// CHECK-LABEL: part wrap --opset=18 !:
// CHECK-NEXT: line 2: Pad cannot wrap in opset 18; the model needs opset 19

//--- pad-bytes --opset=10
func.func @main(%x: tensor<4xui8>) -> tensor<5xui8> {
  %c = q.constant dense<200> : tensor<ui8>
  %0 = q.pad %x, %c low [1] high [0] : tensor<4xui8> -> tensor<5xui8>
  return %0 : tensor<5xui8>
}
// CHECK-LABEL: part pad-bytes --opset=10:
// CHECK-NEXT: t0 = Cast <to = float32> (input_0)
// CHECK-NEXT: t1 = Pad <pads = [1, 0], value = 200.0> (t0)
// CHECK-NEXT: output_0 = Cast <to = uint8> (t1)

//--- pad-by-unknown-amount --opset=11 | --opset=10 !
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %0 = q.pad %x mode edge low [%n] high [1] : tensor<?xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
// CHECK-LABEL: part pad-by-unknown-amount --opset=11:
// CHECK: t2 = Concat <axis = 0> (t1, int64([1]))
// CHECK-NEXT: output_0 = Pad <mode = edge> (input_0, t2)
// CHECK-LABEL: part pad-by-unknown-amount --opset=10 !:
// CHECK-NEXT: Pad needs constant amounts and a constant float32 value in opset 10; the model needs opset 11

//--- pad-with-unknown-value --opset=10 !
func.func @main(%x: tensor<4xf32>, %v: tensor<f32>) -> tensor<5xf32> {
  %0 = q.pad %x, %v low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
// CHECK-LABEL: part pad-with-unknown-value --opset=10 !:
// CHECK-NEXT: Pad needs constant amounts and a constant float32 value

//--- pad-with-value-beyond-float32 --opset=10 !
func.func @main(%x: tensor<4xf64>) -> tensor<5xf64> {
  %c = q.constant dense<0.1> : tensor<f64>
  %0 = q.pad %x, %c low [1] high [0] : tensor<4xf64> -> tensor<5xf64>
  return %0 : tensor<5xf64>
}
// CHECK-LABEL: part pad-with-value-beyond-float32 --opset=10 !:
// CHECK-NEXT: Pad needs constant amounts and a constant float32 value

//--- known-indices-are-clamped
func.func @main(%x: tensor<?x5xf32>) -> (tensor<?x3xf32>, tensor<3x5xf32>) {
  %i = q.constant dense<[-2, 3, 9]> : tensor<3xi32>
  %0 = q.gather %x, %i {axis = 1} : (tensor<?x5xf32>, tensor<3xi32>) -> tensor<?x3xf32>
  %1 = q.gather %x, %i {axis = 0} : (tensor<?x5xf32>, tensor<3xi32>) -> tensor<3x5xf32>
  return %0, %1 : tensor<?x3xf32>, tensor<3x5xf32>
}
// CHECK-LABEL: part known-indices-are-clamped:
// CHECK-NEXT: output_0 = Gather <axis = 1> (input_0, int32([0, 3, 4]))
// CHECK-NEXT: output_1 = Gather <axis = 0> (input_0, int32([0, 3, 9]))

//--- repeated-pixels --opset=13 | --opset=12
func.func @main(%x: tensor<?x3x2x1xui8>) -> tensor<?x3x4x4xui8> {
  %rows = q.constant dense<[0, 0, 1, 1]> : tensor<4xi64>
  %columns = q.constant dense<0> : tensor<4xi64>
  %0 = q.gather %x, %rows {axis = 2} : (tensor<?x3x2x1xui8>, tensor<4xi64>) -> tensor<?x3x4x1xui8>
  %1 = q.gather %0, %columns {axis = 3} : (tensor<?x3x4x1xui8>, tensor<4xi64>) -> tensor<?x3x4x4xui8>
  return %1 : tensor<?x3x4x4xui8>
}
// CHECK-LABEL: part repeated-pixels --opset=13:
// CHECK-NEXT: output_0 = Resize <coordinate_transformation_mode = asymmetric, nearest_mode = floor> (input_0, , float32([1.0, 1.0, 2.0, 4.0]))
// CHECK-LABEL: part repeated-pixels --opset=12:
// CHECK-NEXT: t0 = Gather <axis = 2>
// CHECK-NEXT: output_0 = Gather <axis = 3>

//--- not-a-resize
func.func @main(%x: tensor<1x2x2xf32>, %wide: tensor<1x2x2xi64>) -> (tensor<1x4x2xf32>, tensor<1x2x6xf32>, tensor<1x2x4xf32>, tensor<1x2x4xi64>) {
  %twice = q.constant dense<[0, 0, 1, 1]> : tensor<4xi64>
  %thrice = q.constant dense<[0, 0, 0, 1, 1, 1]> : tensor<6xi64>
  %tiled = q.constant dense<[0, 1, 0, 1]> : tensor<4xi64>
  %0 = q.gather %x, %twice {axis = 1} : (tensor<1x2x2xf32>, tensor<4xi64>) -> tensor<1x4x2xf32>
  %1 = q.gather %x, %thrice {axis = 2} : (tensor<1x2x2xf32>, tensor<6xi64>) -> tensor<1x2x6xf32>
  %2 = q.gather %x, %tiled {axis = 2} : (tensor<1x2x2xf32>, tensor<4xi64>) -> tensor<1x2x4xf32>
  %3 = q.gather %wide, %twice {axis = 2} : (tensor<1x2x2xi64>, tensor<4xi64>) -> tensor<1x2x4xi64>
  return %0, %1, %2, %3 : tensor<1x4x2xf32>, tensor<1x2x6xf32>, tensor<1x2x4xf32>, tensor<1x2x4xi64>
}
// CHECK-LABEL: part not-a-resize:
// CHECK-NEXT: output_0 = Gather
// CHECK-NEXT: output_1 = Gather
// CHECK-NEXT: output_2 = Gather
// CHECK-NEXT: output_3 = Gather

//--- indices-from-the-end --opset=11 | --opset=10
func.func @main(%x: tensor<5x6xf32>, %i: tensor<2xi64>) -> (tensor<2x6xf32>, tensor<5x2xf32>) {
  %zero = q.constant dense<0> : tensor<i64>
  %five = q.constant dense<5> : tensor<i64>
  %zeros = q.broadcast %zero [] to [2] : tensor<i64> -> tensor<2xi64>
  %fives = q.broadcast %five [] to [2] : tensor<i64> -> tensor<2xi64>
  %0 = q.elementwise less %i, %zeros : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi1>
  %1 = q.elementwise add %i, %fives : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  %2 = q.elementwise select %0, %1, %i : (tensor<2xi1>, tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  %3 = q.gather %x, %2 {axis = 0} : (tensor<5x6xf32>, tensor<2xi64>) -> tensor<2x6xf32>
  %4 = q.gather %x, %2 {axis = 1} : (tensor<5x6xf32>, tensor<2xi64>) -> tensor<5x2xf32>
  return %3, %4 : tensor<2x6xf32>, tensor<5x2xf32>
}
// CHECK-LABEL: part indices-from-the-end --opset=11:
// CHECK: t2 = Where(
// CHECK-NEXT: output_0 = Gather <axis = 0> (input_0, input_1)
// CHECK-NEXT: output_1 = Gather <axis = 1> (input_0, t2)
// CHECK-LABEL: part indices-from-the-end --opset=10:
// CHECK: output_0 = Gather <axis = 0> (input_0, t2)

//--- narrow-types-move-as-wider-ones --opset=21
func.func @main(%x: tensor<5xui4>, %y: tensor<5xf8E4M3FN>, %i: tensor<2xi64>) -> (tensor<2xui4>, tensor<10xf8E4M3FN>) {
  %0 = q.gather %x, %i {axis = 0} : (tensor<5xui4>, tensor<2xi64>) -> tensor<2xui4>
  %1 = q.concat %y, %y {axis = 0} : (tensor<5xf8E4M3FN>, tensor<5xf8E4M3FN>) -> tensor<10xf8E4M3FN>
  return %0, %1 : tensor<2xui4>, tensor<10xf8E4M3FN>
}
// CHECK-LABEL: part narrow-types-move-as-wider-ones --opset=21:
// CHECK-NEXT: t0 = Cast <to = int8> (input_0)
// CHECK-NEXT: t1 = Gather <axis = 0> (t0, input_2)
// CHECK-NEXT: output_0 = Cast <to = uint4> (t1)
// CHECK-NEXT: = Cast <to = float32> (input_1)
// CHECK: = Concat
// CHECK-NEXT: output_1 = Cast <{{.*}}to = float8_e4m3fn>

//--- moved-infinity-stays --opset=21
func.func @main(%x: tensor<5xf8E5M2>) -> tensor<2xf8E5M2> {
  %0 = q.slice %x [1] [2] [1] : tensor<5xf8E5M2> -> tensor<2xf8E5M2>
  return %0 : tensor<2xf8E5M2>
}
// CHECK-LABEL: part moved-infinity-stays --opset=21:
// CHECK: output_0 = Cast <saturate = 0, to = float8_e5m2>

//--- batched-gather
func.func @main(%x: tensor<2x5xf32>, %i: tensor<2x3xi64>) -> tensor<2x3xf32> {
  %0 = q.gather %x, %i {axis = 1, batched} : (tensor<2x5xf32>, tensor<2x3xi64>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}
// CHECK-LABEL: part batched-gather:
// CHECK-NEXT: output_0 = GatherElements <axis = 1> (input_0, input_1)

//--- constants --opset=25
func.func @main() -> (tensor<3xi4>, tensor<2xi1>, tensor<5xui2>, tensor<2xbf16>) {
  %0 = q.constant dense<[-8, 7, -1]> : tensor<3xi4>
  %1 = q.constant dense<[true, false]> : tensor<2xi1>
  %2 = q.constant dense<[3, 0, 1, 2, 3]> : tensor<5xui2>
  %3 = q.constant dense<-1.5> : tensor<2xbf16>
  return %0, %1, %2, %3 : tensor<3xi4>, tensor<2xi1>, tensor<5xui2>, tensor<2xbf16>
}
// CHECK-LABEL: part constants --opset=25:
// CHECK-NEXT: return int4([-8, 7, -1]), bool([True, False]), uint2([3, 0, 1, 2, 3]), bfloat16([-1.5, -1.5])
