// DEFINE: %{schedule} = q-opt %s --split-input-file --q-outline-kernels=fused-rows=8 --convert-q-to-linalg \
// DEFINE:   --q-gpu-pack-weights --q-gather-weights --q-bufferize-calls --q-gpu-schedule-reductions
// RUN: %{schedule}=chip=gfx942 | FileCheck %s --check-prefixes=CHECK,WAVE64
// RUN: %{schedule}=chip=gfx1100 | FileCheck %s --check-prefixes=CHECK,WAVE32
// RUN: not %{schedule}=chip=gfx1 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown chip 'gfx1'

// CHECK-LABEL:    func @long_rows_take_a_wave(
// CHECK:            scf.for
// CHECK:              vector.load {{.+}} vector<4xf32>
// WAVE64-COUNT-6:   gpu.shuffle xor %{{.+}}, %c64_i32
// WAVE32-COUNT-5:   gpu.shuffle xor %{{.+}}, %c32_i32
// CHECK-NEXT:       arith.addf
// CHECK-NOT:        gpu.shuffle
// CHECK:            scf.if
// CHECK:              memref.store
func.func @long_rows_take_a_wave(%x: tensor<?x1024xf32>) -> tensor<?xf32> {
  %0 = q.reduce sum %x [1] : tensor<?x1024xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Spare teams repeat the last row, and read nothing beyond it.
// CHECK-LABEL: func @dynamic_length(
// CHECK:         arith.minsi %{{.+}}, %c2{{(_[0-9]+)?}} :
// CHECK:         scf.for
// CHECK:         gpu.shuffle xor
// CHECK-NEXT:    arith.maxui
func.func @dynamic_length(%x: tensor<3x?xui8>) -> tensor<3xui8> {
  %0 = q.reduce max %x [1] : tensor<3x?xui8> -> tensor<3xui8>
  return %0 : tensor<3xui8>
}

// -----

// CHECK-LABEL: func @few_long_columns(
// CHECK:         gpu.shuffle xor
func.func @few_long_columns(%x: tensor<1024x3xf32>) -> tensor<3xf32> {
  %0 = q.reduce sum %x [0] : tensor<1024x3xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// CHECK-LABEL: func @short_rows_and_many_columns(
// CHECK-NOT:     gpu.launch
func.func @short_rows_and_many_columns(%x: tensor<3x31xf32>, %y: tensor<1024x65536xf32>)
    -> (tensor<3xf32>, tensor<65536xf32>) {
  %0 = q.reduce sum %x [1] : tensor<3x31xf32> -> tensor<3xf32>
  %1 = q.reduce sum %y [0] : tensor<1024x65536xf32> -> tensor<65536xf32>
  return %0, %1 : tensor<3xf32>, tensor<65536xf32>
}

// -----

// CHECK-LABEL: func @nibbles(
// CHECK:         arith.shrui {{.+}} : vector<32xi32>
// CHECK:         gpu.shuffle xor
func.func @nibbles(%x: tensor<?x256xf32>, %s: tensor<8x2xf32>, %z: tensor<8x2xui4>) -> tensor<?x2xf32> {
  %codes = q.constant dense<3> : tensor<256x2xui4>
  %w = q.dequantize %codes, %s, %z {axis = 0, block_size = 32}
      : (tensor<256x2xui4>, tensor<8x2xf32>, tensor<8x2xui4>) -> tensor<256x2xf32>
  %0 = q.matmul %x, %w : (tensor<?x256xf32>, tensor<256x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
