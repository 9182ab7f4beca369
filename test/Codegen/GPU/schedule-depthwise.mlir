// DEFINE: %{schedule} = --q-gather-weights --q-bufferize-calls --q-gpu-schedule-depthwise
// RUN: q-opt %s --split-input-file --q-to-linalg --q-gpu-pack-weights %{schedule} | FileCheck %s
// RUN: q-opt %s --split-input-file --q-to-linalg %{schedule} | FileCheck %s --check-prefix=UNPACKED

// UNPACKED-NOT: gpu.launch

// Four pixels with three taps each share six loads.
// CHECK-LABEL:   func @windows_share_loads(
// CHECK:           gpu.launch
// CHECK-COUNT-6:     vector.load {{.+}} : memref<?xi8>, vector<4xi8>
// CHECK-NOT:         vector.load {{.+}} : memref<?xi8>
// CHECK-COUNT-4:     vector.store {{.+}} vector<4xi32>
// CHECK-NOT:         vector.store
// CHECK:             gpu.terminator
func.func @windows_share_loads(%x: tensor<?x?x8xi8>) -> tensor<?x?x8xi32> {
  %w = q.constant dense<1> : tensor<8x3x1xi8>
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 8, channels_last}
      : (tensor<?x?x8xi8>, tensor<8x3x1xi8>) -> tensor<?x?x8xi32>
  return %0 : tensor<?x?x8xi32>
}

// -----

// CHECK-LABEL: func @too_many_taps(
// CHECK-NOT:     gpu.launch
func.func @too_many_taps(%x: tensor<1x20x8xi8>) -> tensor<1x4x8xi32> {
  %w = q.constant dense<1> : tensor<8x17x1xi8>
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 8, channels_last}
      : (tensor<1x20x8xi8>, tensor<8x17x1xi8>) -> tensor<1x4x8xi32>
  return %0 : tensor<1x4x8xi32>
}

// -----

// CHECK-LABEL: func @two_channels_to_a_group(
// CHECK-NOT:     gpu.launch
func.func @two_channels_to_a_group(%x: tensor<1x6x8xi8>) -> tensor<1x4x8xi32> {
  %w = q.constant dense<1> : tensor<8x3x2xi8>
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 4, channels_last}
      : (tensor<1x6x8xi8>, tensor<8x3x2xi8>) -> tensor<1x4x8xi32>
  return %0 : tensor<1x4x8xi32>
}
