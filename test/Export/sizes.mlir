// RUN: %python -m export_parts %s %t | FileCheck %s

//--- arithmetic
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<2xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %m = q.dim %y, 0 : tensor<?xf32>
  %three = arith.constant 3 : index
  %0 = arith.addi %n, %three : index
  %1 = arith.muli %0, %m : index
  %2 = arith.subi %1, %n : index
  %3 = arith.divui %2, %m : index
  %4 = arith.remui %3, %three : index
  %5 = q.from_sizes [%4, %three] : tensor<2xi64>
  return %5 : tensor<2xi64>
}
// CHECK-LABEL: part arithmetic:
// CHECK-NEXT: t0 = Shape(input_0)
// CHECK-NEXT: t1 = Gather(t0, int64([0]))
// CHECK-NEXT: t2 = Shape(input_1)
// CHECK-NEXT: t3 = Gather(t2, int64([0]))
// CHECK-NEXT: t4 = Add(t1, int64([3]))
// CHECK-NEXT: t5 = Mul(t4, t3)
// CHECK-NEXT: t6 = Sub(t5, t1)
// CHECK-NEXT: t7 = Div(t6, t3)
// CHECK-NEXT: t8 = Div(t7, int64([3]))
// CHECK-NEXT: t9 = Mul(t8, int64([3]))
// CHECK-NEXT: t10 = Sub(t7, t9)
// CHECK-NEXT: output_0 = Concat <axis = 0> (t10, int64([3]))

//--- extremes --opset=12 | --opset=11
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<2xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %m = q.dim %y, 0 : tensor<?xf32>
  %0 = arith.minsi %n, %m : index
  %1 = arith.maxsi %n, %m : index
  %2 = q.from_sizes [%0, %1] : tensor<2xi64>
  return %2 : tensor<2xi64>
}
// CHECK-LABEL: part extremes --opset=12:
// CHECK: t4 = Min(t1, t3)
// CHECK-NEXT: t5 = Max(t1, t3)
// CHECK-LABEL: part extremes --opset=11:
// CHECK: t4 = Less(t1, t3)
// CHECK-NEXT: t5 = Where(t4, t1, t3)
// CHECK-NEXT: t6 = Greater(t1, t3)
// CHECK-NEXT: t7 = Where(t6, t1, t3)

//--- comparisons
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<1xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %m = q.dim %y, 0 : tensor<?xf32>
  %two = arith.constant 2 : index
  %eq = arith.cmpi eq, %n, %m : index
  %lt = arith.cmpi slt, %n, %m : index
  %gt = arith.cmpi sgt, %n, %m : index
  %le = arith.cmpi sle, %n, %m : index
  %ge = arith.cmpi sge, %n, %m : index
  %0 = arith.select %eq, %n, %two : index
  %1 = arith.select %lt, %0, %two : index
  %2 = arith.select %gt, %1, %two : index
  %3 = arith.select %le, %2, %two : index
  %4 = arith.select %ge, %3, %two : index
  %5 = q.from_sizes [%4] : tensor<1xi64>
  return %5 : tensor<1xi64>
}
// CHECK-LABEL: part comparisons:
// CHECK: t4 = Equal(t1, t3)
// CHECK-NEXT: t5 = Less(t1, t3)
// CHECK-NEXT: t6 = Greater(t1, t3)
// CHECK-NEXT: t7 = LessOrEqual(t1, t3)
// CHECK-NEXT: t8 = GreaterOrEqual(t1, t3)
// CHECK-NEXT: t9 = Where(t4, t1, int64([2]))
// CHECK: output_0 = Where(t8, t12, int64([2]))

//--- scaled-by-a-float
func.func @main(%x: tensor<?xf32>) -> tensor<1xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %scale = arith.constant 1.5 : f32
  %0 = arith.index_cast %n : index to i64
  %1 = arith.sitofp %0 : i64 to f32
  %2 = arith.mulf %1, %scale : f32
  %3 = arith.fptosi %2 : f32 to i64
  %4 = arith.index_cast %3 : i64 to index
  %5 = q.from_sizes [%4] : tensor<1xi64>
  return %5 : tensor<1xi64>
}
// CHECK-LABEL: part scaled-by-a-float:
// CHECK: t2 = Cast <to = float32> (t1)
// CHECK-NEXT: t3 = Mul(t2, float32([1.5]))
// CHECK-NEXT: output_0 = Cast <to = int64> (t3)

//--- sizes-from-data
func.func @main(%list: tensor<4xi64>, %table: tensor<2x2xi32>) -> tensor<2xi64> {
  %n = q.to_size %list, 1 : tensor<4xi64>
  %m = q.to_size %table, 3 : tensor<2x2xi32>
  %0 = q.from_sizes [%n, %m] : tensor<2xi64>
  return %0 : tensor<2xi64>
}
// CHECK-LABEL: part sizes-from-data:
// CHECK-NEXT: t0 = Gather(input_0, int64([1]))
// CHECK-NEXT: t1 = Reshape(input_1, int64([-1]))
// CHECK-NEXT: t2 = Gather(t1, int64([3]))
// CHECK-NEXT: t3 = Cast <to = int64> (t2)
// CHECK-NEXT: output_0 = Concat <axis = 0> (t0, t3)

//--- iota | --opset=10 !
func.func @main(%x: tensor<?xf32>) -> tensor<?xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %0 = q.iota [%n] : tensor<?xi64>
  return %0 : tensor<?xi64>
}
// CHECK-LABEL: part iota:
// CHECK: t2 = Reshape(t1, int64<0>)
// CHECK-NEXT: output_0 = Range(int64(0), t2, int64(1))
// CHECK-LABEL: part iota --opset=10 !:
// CHECK-NEXT: Range: the operator does not exist in opset 10; the model needs opset 11

//--- assertions-go
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %m = q.dim %y, 0 : tensor<?xf32>
  %fits = arith.cmpi ule, %n, %m : index
  cf.assert %fits, "too long"
  %0 = q.elementwise neg %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
// CHECK-LABEL: part assertions-go:
// CHECK-NEXT: output_0 = Neg(input_0)
// CHECK-NEXT: return

//--- unsigned-comparison !
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<1xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %m = q.dim %y, 0 : tensor<?xf32>
  %fits = arith.cmpi ule, %n, %m : index
  %0 = arith.select %fits, %n, %m : index
  %1 = q.from_sizes [%0] : tensor<1xi64>
  return %1 : tensor<1xi64>
}
// CHECK-LABEL: part unsigned-comparison !:
// CHECK-NEXT: line 4: this comparison of sizes has no form in ONNX{{$}}

//--- other-arithmetic !
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<1xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %m = q.dim %y, 0 : tensor<?xf32>
  %0 = arith.shli %n, %m : index
  %1 = q.from_sizes [%0] : tensor<1xi64>
  return %1 : tensor<1xi64>
}
// CHECK-LABEL: part other-arithmetic !:
// CHECK-NEXT: line 4: 'arith.shli' has no form in ONNX{{$}}

//--- other-scalar-type !
func.func @main(%x: tensor<?xf32>) -> tensor<1xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %0 = arith.index_cast %n : index to i7
  %1 = arith.muli %0, %0 : i7
  %2 = arith.index_cast %1 : i7 to index
  %3 = q.from_sizes [%2] : tensor<1xi64>
  return %3 : tensor<1xi64>
}
// CHECK-LABEL: part other-scalar-type !:
// CHECK-NEXT: 'arith.{{.+}}' has no form in ONNX

//--- two-results !
func.func @main(%x: tensor<?xf32>) -> tensor<2xi64> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %low, %high = arith.mului_extended %n, %n : index
  %0 = q.from_sizes [%low, %high] : tensor<2xi64>
  return %0 : tensor<2xi64>
}
// CHECK-LABEL: part two-results !:
// CHECK-NEXT: 'arith.mului_extended' has no form in ONNX
