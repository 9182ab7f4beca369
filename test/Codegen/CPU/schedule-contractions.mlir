// REQUIRES: x86
// RUN: split-file %s %t
// DEFINE: %{target} = x86-64
// DEFINE: %{schedule} = q-opt --q-to-linalg --q-cpu-pack-weights=target=%{target} --q-gather-weights \
// DEFINE:   --q-bufferize-calls --q-cpu-schedule-contractions=target=%{target}
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefixes=WIDENED,SSE
// REDEFINE: %{target} = x86-64-v3
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefixes=WIDENED,AVX2
// REDEFINE: %{target} = alderlake
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefixes=IN-PLACE,VNNI256
// REDEFINE: %{target} = cascadelake
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefixes=IN-PLACE,VNNI512
// RUN: %{schedule} %t/cases.mlir --split-input-file | FileCheck %s

// Weights that are not packed, or packed for another target.
// RUN: q-opt %t/matmul.mlir --q-to-linalg --q-gather-weights --q-bufferize-calls \
// RUN:   --q-cpu-schedule-contractions=target=cascadelake | FileCheck %s --check-prefix=UNTOUCHED
// RUN: q-opt %t/matmul.mlir --q-to-linalg --q-cpu-pack-weights=target=x86-64 --q-gather-weights --q-bufferize-calls \
// RUN:   --q-cpu-schedule-contractions=target=cascadelake | FileCheck %s --check-prefix=UNTOUCHED
// RUN: not q-opt %t/matmul.mlir --q-cpu-schedule-contractions=target=abacus 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNTOUCHED-NOT: scf.forall
// UNTOUCHED:     q.contraction
// UNKNOWN:       error: unknown target 'abacus'

//--- matmul.mlir
// WIDENED-LABEL:  func private @matmul_0(
// WIDENED:          scf.forall
// WIDENED:          memref.alloc() : memref<{{[0-9]+}}xi16>
// WIDENED:          arith.extui {{.+}}xi8> to vector<{{[0-9]+}}xi16>
// SSE-NOT:          llvm.call_intrinsic
// SSE:              arith.muli {{.+}} : vector<8xi32>
// SSE-NEXT:         vector.deinterleave
// AVX2:             %[[PAIRS:.+]] = llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"{{.+}} -> vector<8xi32>
// AVX2-NEXT:        arith.addi %{{.+}}, %[[PAIRS]]

// IN-PLACE-LABEL: func private @matmul_0(
// IN-PLACE:         %[[INPUT:.+]] = memref.reinterpret_cast %arg0
// IN-PLACE-NOT:     memref.alloc(
// IN-PLACE:         vector.load %[[INPUT]][{{.+}} vector<4xi8>
// VNNI256:          llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.256"{{.+}} -> vector<8xi32>
// VNNI512:          llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.512"{{.+}} -> vector<16xi32>
func.func @main(%x: tensor<?x32xui8>) -> tensor<?x64xi32> {
  %w = q.constant dense<100> : tensor<32x64xi8>
  %0 = q.matmul %x, %w : (tensor<?x32xui8>, tensor<32x64xi8>) -> tensor<?x64xi32>
  return %0 : tensor<?x64xi32>
}

//--- cases.mlir
// CHECK-LABEL: func @floats(
// CHECK:         scf.forall
// CHECK-NOT:     memref.alloc(
// CHECK:         vector.fma {{.+}} : vector<16xf32>
func.func @floats(%x: tensor<?x5xf32>, %w: tensor<5x16xf32>) -> tensor<?x16xf32> {
  %0 = q.matmul %x, %w : (tensor<?x5xf32>, tensor<5x16xf32>) -> tensor<?x16xf32>
  return %0 : tensor<?x16xf32>
}

// -----

// CHECK-LABEL: func @signed_input_uses_words(
// CHECK:         arith.extsi {{.+}}xi8> to vector<{{[0-9]+}}xi16>
// CHECK:         llvm.x86.avx512.pmaddw.d.512
func.func @signed_input_uses_words(%x: tensor<4x8xi8>, %w: tensor<8x16xi8>) -> tensor<4x16xi32> {
  %0 = q.matmul %x, %w : (tensor<4x8xi8>, tensor<8x16xi8>) -> tensor<4x16xi32>
  return %0 : tensor<4x16xi32>
}

// -----

// In place, the last step would read past the end of the argument.
// CHECK-LABEL: func @partial_step_is_copied(
// CHECK:         scf.forall
// CHECK:         %[[COPY:.+]] = memref.alloc() : memref<{{[0-9]+}}xi8>
// CHECK:         vector.load %[[COPY]][{{.+}} vector<4xi8>
func.func @partial_step_is_copied(%x: tensor<4x7xui8>, %w: tensor<7x16xi8>) -> tensor<4x16xi32> {
  %0 = q.matmul %x, %w : (tensor<4x7xui8>, tensor<7x16xi8>) -> tensor<4x16xi32>
  return %0 : tensor<4x16xi32>
}

// -----

// CHECK-LABEL: func @unpadded_window_is_read_in_place(
// CHECK:         scf.forall
// CHECK-NOT:     memref.alloc(
// CHECK:         vpdpbusd
func.func @unpadded_window_is_read_in_place(%x: tensor<?x9x8xui8>, %w: tensor<16x3x8xi8>) -> tensor<?x4x16xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, channels_last}
      : (tensor<?x9x8xui8>, tensor<16x3x8xi8>) -> tensor<?x4x16xi32>
  return %0 : tensor<?x4x16xi32>
}

// -----

// CHECK-LABEL: func @padding_is_copied(
// CHECK:         scf.forall
// CHECK:         %[[COPY:.+]] = memref.alloc(
// CHECK:         %[[PIXEL:.+]] = scf.if
// CHECK:         vector.store %[[PIXEL]], %[[COPY]]
// CHECK:         vpdpbusd
func.func @padding_is_copied(%x: tensor<?x9x8xui8>, %w: tensor<16x3x8xi8>) -> tensor<?x9x16xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>, channels_last}
      : (tensor<?x9x8xui8>, tensor<16x3x8xi8>) -> tensor<?x9x16xi32>
  return %0 : tensor<?x9x16xi32>
}

// -----

// Each lane has its own channel, so no input is broadcast.
// CHECK-LABEL: func @depthwise(
// CHECK:         scf.forall
// CHECK-NOT:     vector.broadcast {{.+}} to vector<16xi32>
// CHECK:         vpdpbusd
func.func @depthwise(%x: tensor<?x9x16xui8>, %w: tensor<16x3x1xi8>) -> tensor<?x7x16xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 16, channels_last}
      : (tensor<?x9x16xui8>, tensor<16x3x1xi8>) -> tensor<?x7x16xi32>
  return %0 : tensor<?x7x16xi32>
}

// -----

// CHECK-LABEL: func @tail_is_fused(
// CHECK:         scf.forall
// CHECK:         vpdpbusd
// CHECK-NOT:     {{scf.forall|func.func}}
// CHECK:         math.roundeven {{.+}} : vector<16xf32>
// CHECK:         %[[BYTES:.+]] = arith.trunci {{.+}} to vector<16xi8>
// CHECK:         vector.store %[[BYTES]]
func.func @tail_is_fused(%x: tensor<?x8xui8>, %w: tensor<8x16xi8>, %s: tensor<16xf32>, %z: tensor<16xui8>) -> tensor<?x16xui8> {
  %0 = q.matmul %x, %w : (tensor<?x8xui8>, tensor<8x16xi8>) -> tensor<?x16xi32>
  %1 = q.requantize %0, %s, %z {axis = 1} : (tensor<?x16xi32>, tensor<16xf32>, tensor<16xui8>) -> tensor<?x16xui8>
  return %1 : tensor<?x16xui8>
}

// -----

// CHECK-LABEL: func @tail_that_moves_sums(
// CHECK-NOT:     scf.forall
// CHECK:         q.contraction
func.func @tail_that_moves_sums(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = call @kernel(%x) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

func.func private @kernel(%x: tensor<4x4xf32>) -> tensor<4x4xf32> attributes {q.kernel} {
  %0 = q.matmul %x, %x : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = q.transpose %0 [1, 0] : tensor<4x4xf32> -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}
