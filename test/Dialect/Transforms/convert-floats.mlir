// RUN: q-opt %s --q-convert-floats --verify-diagnostics | FileCheck %s -DT=bf16
// RUN: q-opt %s --q-convert-floats=to=f16 | FileCheck %s -DT=f16
// RUN: q-opt %s --q-convert-floats=casts | FileCheck %s --check-prefix=CASTS
// RUN: q-opt %s --q-convert-floats=keep-io=false | FileCheck %s --check-prefix=IO
// RUN: not q-opt %s --q-convert-floats=to=f32 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: expected to=bf16 or to=f16, got 'f32'

// CHECK-LABEL: func @chain(%arg0: tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT:    %[[X:.+]] = q.cast %arg0 : tensor<?xf32> -> tensor<?x[[T]]>
// CHECK-NEXT:    %[[A:.+]] = q.elementwise exp %[[X]]
// CHECK-NEXT:    %[[B:.+]] = q.elementwise add %[[A]], %[[X]]
// CHECK-NEXT:    q.cast %[[B]] : tensor<?x[[T]]> -> tensor<?xf32>
// CHECK-NEXT:    return

// CASTS-LABEL: func @chain(%arg0: tensor<?xf32>) -> tensor<?xf32>
// CASTS-NEXT:    q.cast %arg0 : tensor<?xf32> -> tensor<?xbf16>
// CASTS-NEXT:    %[[X:.+]] = q.cast
// CASTS-NEXT:    q.elementwise exp %[[X]] : (tensor<?xf32>)
// CASTS-NEXT:    q.cast {{.+}} -> tensor<?xbf16>
// CASTS-NEXT:    %[[A:.+]] = q.cast
// CASTS-NEXT:    q.elementwise add %[[A]], %[[X]] : (tensor<?xf32>, tensor<?xf32>)
// CASTS-NEXT:    q.cast {{.+}} -> tensor<?xbf16>
// CASTS-NEXT:    q.cast
// CASTS-NEXT:    return

// IO-LABEL:    func @chain(%arg0: tensor<?xbf16>) -> tensor<?xbf16>
// IO-NEXT:       q.elementwise exp %arg0
// IO-NEXT:       q.elementwise add
// IO-NEXT:       return
func.func @chain(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.elementwise exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = q.elementwise add %0, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func @bias_joins_the_wide_sums(
// CHECK:         %[[W:.+]] = q.constant {{.+}} : tensor<4x3x[[T]]>
// CHECK:         q.constant {{.+}} : tensor<3x[[T]]>
// CHECK:         %[[SUMS:.+]] = q.matmul %{{.+}}, %[[W]] : (tensor<?x4x[[T]]>, tensor<4x3x[[T]]>) -> tensor<?x3xf32>
// CHECK:         %[[Y:.+]] = q.elementwise add %[[SUMS]], {{.+}} -> tensor<?x3xf32>
// CHECK-NEXT:    q.cast %[[Y]] : tensor<?x3xf32> -> tensor<?x3x[[T]]>
func.func @bias_joins_the_wide_sums(%x: tensor<?x4xf32>, %n: index) -> tensor<?x3xf32> {
  %w = q.constant dense<0.1> : tensor<4x3xf32>
  %b = q.constant dense<0.1> : tensor<3xf32>
  %0 = q.matmul %x, %w : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  %1 = q.broadcast %b [1] to [%n, 3] : tensor<3xf32> -> tensor<?x3xf32>
  %2 = q.elementwise add %0, %1 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @residual_is_no_bias(
// CHECK:         %[[SUMS:.+]] = q.conv {{.+}} : (tensor<?x2x?x[[T]]>, tensor<2x2x1x[[T]]>) -> tensor<?x2x?xf32>
// CHECK-NEXT:    %[[Y:.+]] = q.cast %[[SUMS]]
// CHECK-NEXT:    q.elementwise add %[[Y]], {{.+}} -> tensor<?x2x?x[[T]]>
func.func @residual_is_no_bias(%x: tensor<?x2x?xf32>, %w: tensor<2x2x1xf32>) -> tensor<?x2x?xf32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x2x?xf32>, tensor<2x2x1xf32>) -> tensor<?x2x?xf32>
  %1 = q.elementwise add %0, %x : (tensor<?x2x?xf32>, tensor<?x2x?xf32>) -> tensor<?x2x?xf32>
  return %1 : tensor<?x2x?xf32>
}

// CHECK-LABEL: func @scales_stay(
// CHECK:         %[[C:.+]] = q.constant dense<1.000000e-01> : tensor<f32>
// CHECK:         %[[S:.+]] = q.elementwise mul %arg1, %[[C]] {{.+}} -> tensor<f32>
// CHECK:         q.dequantize %arg0, %[[S]], {{.+}} -> tensor<?xf32>
// CHECK:         q.elementwise tanh {{.+}} -> tensor<?x[[T]]>
// CHECK:         q.quantize %{{.+}}, %[[S]], {{.+}} : (tensor<?xf32>,

// IO-LABEL:    func @scales_stay(%arg0: tensor<?xi8>, %arg1: tensor<f32>, %arg2: tensor<i8>) -> (tensor<?xi8>, tensor<f32>)
func.func @scales_stay(%x: tensor<?xi8>, %range: tensor<f32>, %z: tensor<i8>) -> (tensor<?xi8>, tensor<f32>) {
  %c = q.constant dense<0.1> : tensor<f32>
  %s = q.elementwise mul %range, %c : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %0 = q.dequantize %x, %s, %z : (tensor<?xi8>, tensor<f32>, tensor<i8>) -> tensor<?xf32>
  %1 = q.elementwise tanh %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = q.quantize %1, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<i8>) -> tensor<?xi8>
  return %2, %s : tensor<?xi8>, tensor<f32>
}

// CHECK-LABEL: func @quantizers_that_are_spelled_out(
// CHECK-NEXT:    %[[SUMS:.+]] = q.cast %arg0 : tensor<?xi32> -> tensor<?xf32>
// CHECK-NEXT:    %[[REAL:.+]] = q.elementwise mul %[[SUMS]], %arg1
// CHECK-NEXT:    q.elementwise round %[[REAL]]
// CHECK-NEXT:    return
func.func @quantizers_that_are_spelled_out(%sums: tensor<?xi32>, %s: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.cast %sums : tensor<?xi32> -> tensor<?xf32>
  %1 = q.elementwise mul %0, %s : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %2 = q.elementwise round %1 {q.quantizer} : (tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: func @moves_and_comparisons(
// CHECK:         q.pad {{.+}} low [%arg2] high [0] : tensor<?x[[T]]>
// CHECK:         q.elementwise less {{.+}} : (tensor<?x[[T]]>, tensor<?x[[T]]>) -> tensor<?xi1>
// CHECK:         q.elementwise select {{.+}} -> tensor<?x[[T]]>
// CHECK:         q.sort %{{.+}} [%arg2] : tensor<?x[[T]]>
func.func @moves_and_comparisons(%x: tensor<?xf32>, %v: tensor<f32>, %n: index) -> tensor<?xi64> {
  %0 = q.pad %x, %v low [%n] high [0] : tensor<?xf32> -> tensor<?xf32>
  %1 = q.elementwise less %0, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi1>
  %2 = q.elementwise select %1, %0, %x : (tensor<?xi1>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = q.sort %2 [%n] : tensor<?xf32> -> tensor<?xi64>
  return %3 : tensor<?xi64>
}

// CHECK-LABEL: func @from_f16(%arg0: tensor<?x2xf16>, %arg1: tensor<2x2xf16>) -> tensor<?x2xf16>
// CHECK:         q.matmul {{.+}} : (tensor<?x2x[[T]]>, tensor<2x2x[[T]]>) -> tensor<?x2xf32>
// CHECK:         q.elementwise neg {{.+}} -> tensor<?x2x[[T]]>
func.func @from_f16(%x: tensor<?x2xf16>, %w: tensor<2x2xf16>) -> tensor<?x2xf16> {
  %0 = q.matmul %x, %w : (tensor<?x2xf16>, tensor<2x2xf16>) -> tensor<?x2xf32>
  %1 = q.cast %0 : tensor<?x2xf32> -> tensor<?x2xf16>
  %2 = q.elementwise neg %1 : (tensor<?x2xf16>) -> tensor<?x2xf16>
  return %2 : tensor<?x2xf16>
}

// CHECK-LABEL: func @other_types_stay(
// CHECK-NEXT:    q.elementwise neg %arg0 : (tensor<?xf64>)
// CHECK-NEXT:    q.elementwise neg %arg1 : (tensor<?xi32>)
// CHECK-NEXT:    return

// IO-LABEL:    func @other_types_stay({{.+}}) -> (tensor<?xf64>, tensor<?xi32>)
func.func @other_types_stay(%x: tensor<?xf64>, %i: tensor<?xi32>) -> (tensor<?xf64>, tensor<?xi32>) {
  %0 = q.elementwise neg %x : (tensor<?xf64>) -> tensor<?xf64>
  %1 = q.elementwise neg %i : (tensor<?xi32>) -> tensor<?xi32>
  return %0, %1 : tensor<?xf64>, tensor<?xi32>
}
