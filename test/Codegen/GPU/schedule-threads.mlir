// DEFINE: %{schedule} = q-opt %s --split-input-file --q-to-linalg --q-gather-weights --q-bufferize-calls \
// DEFINE:   --q-gpu-schedule-threads
// RUN: %{schedule} | FileCheck %s --check-prefixes=CHECK,TENSORS
// RUN: %{schedule} --q-schedule-loops --q-gpu-schedule-threads | FileCheck %s --check-prefixes=CHECK,BUFFERS

// CHECK-LABEL: func @whole_blocks_need_no_guard(
// CHECK:         gpu.launch blocks({{.+}}) in (%{{[a-z0-9]+}} = %c2,
// CHECK-NOT:       scf.if
// CHECK:           arith.negf {{.+}} : vector<4xf32>
func.func @whole_blocks_need_no_guard(%x: tensor<256x8xf32>) -> tensor<256x8xf32> {
  %0 = q.elementwise neg %x : (tensor<256x8xf32>) -> tensor<256x8xf32>
  return %0 : tensor<256x8xf32>
}

// -----

// CHECK-LABEL: func @dynamic_rows_go_by_elements(
// CHECK:         gpu.launch
// CHECK:           scf.if
// CHECK:             arith.negf {{.+}} : f32
func.func @dynamic_rows_go_by_elements(%x: tensor<8x?xf32>) -> tensor<8x?xf32> {
  %0 = q.elementwise neg %x : (tensor<8x?xf32>) -> tensor<8x?xf32>
  return %0 : tensor<8x?xf32>
}

// -----

// Runs of two divide both parts.
// CHECK-LABEL:   func @concat_is_one_launch(
// CHECK:           gpu.launch
// CHECK-COUNT-2:     vector.store {{.+}} vector<2xi16>
// CHECK-NOT:       gpu.launch
func.func @concat_is_one_launch(%x: tensor<?x8xi16>, %y: tensor<?x6xi16>) -> tensor<?x14xi16> {
  %0 = q.concat %x, %y {axis = 1} : (tensor<?x8xi16>, tensor<?x6xi16>) -> tensor<?x14xi16>
  return %0 : tensor<?x14xi16>
}

// -----

// CHECK-LABEL: func @empty(
// CHECK-NOT:     gpu.launch
func.func @empty(%x: tensor<0x8xf32>) -> tensor<0x8xf32> {
  %0 = q.elementwise neg %x : (tensor<0x8xf32>) -> tensor<0x8xf32>
  return %0 : tensor<0x8xf32>
}

// -----

// CHECK-LABEL: func @sort_waits_for_buffers(
// TENSORS-NOT:   gpu.launch
// TENSORS:       {q.rows}
// BUFFERS:       gpu.launch
// BUFFERS:         scf.while
// BUFFERS:         memref.store
// BUFFERS:         gpu.terminator
func.func @sort_waits_for_buffers(%x: tensor<?x3x9xf32>) -> tensor<?x3x4xi64> {
  %0 = q.sort %x [4] : tensor<?x3x9xf32> -> tensor<?x3x4xi64>
  return %0 : tensor<?x3x4xi64>
}
