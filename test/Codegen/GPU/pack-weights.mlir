// DEFINE: %{pack} = q-opt %s --split-input-file --q-outline-kernels=fused-rows=8 --convert-q-to-linalg \
// DEFINE:   --mlir-print-local-scope --mlir-print-elementsattrs-with-hex-if-larger=-1 --q-gpu-pack-weights
// RUN: %{pack}=chip=gfx942 | FileCheck %s --check-prefixes=CHECK,MFMA
// RUN: %{pack}=chip=gfx1100 | FileCheck %s --check-prefixes=CHECK,WMMA
// RUN: not %{pack}=chip=gfx1 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown chip 'gfx1'; expected one of gfx90a, gfx942,

// The last axes are [part of the depth, filter, 16 bytes], which is the order of the lanes.
// CHECK-LABEL: func @constant(
// MFMA:          %[[PACKED:.+]] = arith.constant {{.+}}x4x16x16xi8>
// WMMA:          %[[PACKED:.+]] = arith.constant {{.+}}x1x16x16xi8>
// CHECK-NEXT:    call @matmul_0(%arg0, %[[PACKED]])
// CHECK-LABEL: func private @matmul_0(
// CHECK:         %[[W:.+]] = linalg.generic {{.+}} ins(%arg1 : {{.+}} {q.unpack}
// CHECK:         ins(%arg0, %[[W]] : {{.+}} {q.contraction
func.func @constant(%x: tensor<?x3xi8>) -> tensor<?x2xi32> {
  %w = q.constant dense<[[1, 2], [3, 4], [-5, 6]]> : tensor<3x2xi8>
  %0 = q.matmul %x, %w : (tensor<?x3xi8>, tensor<3x2xi8>) -> tensor<?x2xi32>
  return %0 : tensor<?x2xi32>
}

// -----

// CHECK-LABEL: func @at_run_time(
// CHECK-NEXT:    %[[PACKED:.+]] = call @matmul_0_pack(%arg1)
// CHECK-NEXT:    call @matmul_0(%arg0, %[[PACKED]])
func.func @at_run_time(%x: tensor<?x3xf16>, %w: tensor<3x2xf16>) -> tensor<?x2xf32> {
  %0 = q.matmul %x, %w : (tensor<?x3xf16>, tensor<3x2xf16>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// CHECK-LABEL: func @no_instruction_fits(
// CHECK-NOT:     q.unpack
func.func @no_instruction_fits(%u: tensor<4x3xui8>, %w: tensor<3x2xi8>, %d: tensor<2x2xf64>, %f: tensor<?x?xf32>)
    -> (tensor<4x2xi32>, tensor<2x2xf64>, tensor<?x?xf32>) {
  %0 = q.matmul %u, %w : (tensor<4x3xui8>, tensor<3x2xi8>) -> tensor<4x2xi32>
  %1 = q.matmul %d, %d : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  %2 = q.matmul %f, %f : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0, %1, %2 : tensor<4x2xi32>, tensor<2x2xf64>, tensor<?x?xf32>
}

// -----

// CHECK-LABEL: func @depthwise_has_channels_last(
// CHECK:         arith.constant dense<{{\[+}}1, 4], [2, 5], [3, 6]]]> : tensor<1x3x2xi8>
func.func @depthwise_has_channels_last(%x: tensor<1x?x2xi8>) -> tensor<1x?x2xi32> {
  %w = q.constant dense<[[[1], [2], [3]], [[4], [5], [6]]]> : tensor<2x3x1xi8>
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2, channels_last}
      : (tensor<1x?x2xi8>, tensor<2x3x1xi8>) -> tensor<1x?x2xi32>
  return %0 : tensor<1x?x2xi32>
}

// -----

// A column's first code has the low bits: 0xF21 and 0x843.
// CHECK-LABEL: func @signed_nibbles(
// CHECK:         arith.constant dense<{{\[+}}3873], [2115]]> : tensor<2x1xi32>
// CHECK:         affine_map<(d0, d1) -> (d1, d0 floordiv 8)>
// CHECK:         arith.shli
// CHECK:         arith.shrsi
func.func @signed_nibbles(%x: tensor<?x3xf32>, %s: tensor<f32>, %z: tensor<i4>) -> tensor<?x2xf32> {
  %codes = q.constant dense<[[1, 3], [2, 4], [-1, -8]]> : tensor<3x2xi4>
  %w = q.dequantize %codes, %s, %z : (tensor<3x2xi4>, tensor<f32>, tensor<i4>) -> tensor<3x2xf32>
  %0 = q.matmul %x, %w : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// The ninth code starts a word.
// CHECK-LABEL: func @unsigned_nibbles(
// CHECK:         arith.constant dense<{{\[+}}-1, 15]]> : tensor<1x2xi32>
// CHECK:         arith.shrui
func.func @unsigned_nibbles(%x: tensor<1x9xf32>, %s: tensor<f32>, %z: tensor<ui4>) -> tensor<1x1xf32> {
  %codes = q.constant dense<15> : tensor<9x1xui4>
  %w = q.dequantize %codes, %s, %z : (tensor<9x1xui4>, tensor<f32>, tensor<ui4>) -> tensor<9x1xf32>
  %0 = q.matmul %x, %w : (tensor<1x9xf32>, tensor<9x1xf32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// -----

// CHECK-LABEL: func @nibbles_at_run_time_stay_bytes(
// CHECK-NOT:     xi32>
func.func @nibbles_at_run_time_stay_bytes(%x: tensor<1x9xf32>, %codes: tensor<9x1xui4>, %s: tensor<f32>, %z: tensor<ui4>)
    -> tensor<1x1xf32> {
  %w = q.dequantize %codes, %s, %z : (tensor<9x1xui4>, tensor<f32>, tensor<ui4>) -> tensor<9x1xf32>
  %0 = q.matmul %x, %w : (tensor<1x9xf32>, tensor<9x1xf32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}
