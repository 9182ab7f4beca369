// REQUIRES: x86
// RUN: split-file %s %t
// DEFINE: %{target} = x86-64
// DEFINE: %{schedule} = q-opt --q-to-linalg --q-cpu-pack-weights=target=%{target} --q-gather-weights \
// DEFINE:   --q-bufferize-calls --q-cpu-schedule-contractions=target=%{target}
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefixes=WIDENED,SSE
// REDEFINE: %{target} = x86-64-v3
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefix=SHORT
// Filling 20 channels up to two groups would cost more than short sums save.
// RUN: sed 's/32x/20x/g' %t/matmul.mlir | %{schedule} | FileCheck %s --check-prefixes=WIDENED,AVX2 --implicit-check-not=pmadd.ub
// RUN: q-opt %t/centered.mlir --q-outline-kernels --convert-q-to-linalg --q-cpu-pack-weights=target=%{target} --q-gather-weights \
// RUN:   --q-bufferize-calls --q-cpu-schedule-contractions=target=%{target} | FileCheck %s --check-prefix=CENTERED
// REDEFINE: %{target} = neoverse-n1
// RUN: sed 's/ui8/i8/g' %t/matmul.mlir | %{schedule} | FileCheck %s --check-prefixes=IN-PLACE,SDOT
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

// 255 * 128 is the largest such sum that fits 16 bits.
// SHORT-LABEL:    func private @matmul_0(
// SHORT:            %[[LIMIT:.+]] = arith.constant dense<255> : vector<16xi16>
// SHORT:            {q.thread_count}
// SHORT:            scf.forall
// SHORT-COUNT-3:    arith.cmpi sgt, %{{.+}}, %[[LIMIT]]
// SHORT:            scf.while
// SHORT-COUNT-24:     llvm.call_intrinsic "llvm.x86.avx2.pmadd.ub.sw"
// SHORT-COUNT-6:      llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"
// SHORT:              scf.yield

// IN-PLACE-LABEL: func private @matmul_0(
// IN-PLACE:         %[[INPUT:.+]] = memref.reinterpret_cast %arg0
// IN-PLACE-NOT:     memref.alloc({{.+}}xi8>
// IN-PLACE:         vector.load %[[INPUT]][{{.+}} vector<4xi8>
// SDOT:             llvm.call_intrinsic "llvm.aarch64.neon.sdot"{{.+}} -> vector<4xi32>
// VNNI256:          llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.256"{{.+}} -> vector<8xi32>
// VNNI512:          llvm.call_intrinsic "llvm.x86.avx512.vpdpbusd.512"{{.+}} -> vector<16xi32>
func.func @main(%x: tensor<?x32xui8>) -> tensor<?x64xi32> {
  %w = q.constant dense<100> : tensor<32x64xi8>
  %0 = q.matmul %x, %w : (tensor<?x32xui8>, tensor<32x64xi8>) -> tensor<?x64xi32>
  return %0 : tensor<?x64xi32>
}

//--- centered.mlir
// The weights' squares come to 8 * 100^2, which leaves 32767^2 / 80000 for the input's.
// CENTERED-LABEL: func private @matmul_0(
// CENTERED:         %[[LIMIT:.+]] = arith.constant dense<13420> : vector<16xi16>
// CENTERED:         llvm.intr.uadd.sat
// CENTERED:         arith.cmpi ugt, %{{.+}}, %[[LIMIT]]
func.func @main(%x: tensor<?x32xui8>, %z: tensor<ui8>) -> tensor<?x64xi32> {
  %w = q.constant dense<100> : tensor<32x64xi8>
  %0 = q.matmul %x minus %z : tensor<ui8>, %w : (tensor<?x32xui8>, tensor<32x64xi8>) -> tensor<?x64xi32>
  return %0 : tensor<?x64xi32>
}

//--- cases.mlir
// CHECK-LABEL: func @floats(
// CHECK:         scf.forall
// CHECK-NOT:     memref.alloc({{.+(f32|i8)}}>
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
// CHECK-NOT:     memref.alloc({{.+(f32|i8)}}>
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
// CHECK:         vector.store %cst{{.*}}, %[[COPY]]
// CHECK:         %[[PIXELS:.+]] = vector.load {{.+}} vector<64xi8>
// CHECK:         vector.store %[[PIXELS]], %[[COPY]]
// CHECK:         vpdpbusd
func.func @padding_is_copied(%x: tensor<?x9x8xui8>, %w: tensor<16x3x8xi8>) -> tensor<?x9x16xi32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>, channels_last}
      : (tensor<?x9x8xui8>, tensor<16x3x8xi8>) -> tensor<?x9x16xi32>
  return %0 : tensor<?x9x16xi32>
}

// -----

// Each lane has three taps of its own channel, so no input is broadcast.
// CHECK-LABEL: func @depthwise(
// CHECK:         scf.forall
// CHECK-COUNT-2: arith.shli {{.+}} : vector<16xi32>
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

// -----

// CHECK-LABEL:   func @unknown_columns_are_not_packed(
// CHECK:           scf.forall
// CHECK-COUNT-4:   arith.mulf {{.+}} : vector<32xf32>
func.func @unknown_columns_are_not_packed(%x: tensor<?x5xf32>, %w: tensor<5x?xf32>) -> tensor<?x?xf32> {
  %0 = q.matmul %x, %w : (tensor<?x5xf32>, tensor<5x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: func @lookup_has_its_own_loop(
// CHECK:         %[[KEYS:.+]] = memref.alloca() {{.+}}xi8>
// CHECK:         vpdpbusd
// CHECK:         vector.store %{{.+}}, %[[KEYS]]
// CHECK:         scf.for
// CHECK:         vector.load %[[KEYS]]
// CHECK:         vector.gather
func.func @lookup_has_its_own_loop(%x: tensor<?x8xui8>, %w: tensor<8x16xi8>, %table: tensor<256xui8>) -> tensor<?x16xui8> {
  %0 = q.matmul %x, %w : (tensor<?x8xui8>, tensor<8x16xi8>) -> tensor<?x16xi32>
  %1 = q.cast %0 : tensor<?x16xi32> -> tensor<?x16xui8>
  %2 = q.cast %1 : tensor<?x16xui8> -> tensor<?x16xi32>
  %3 = q.gather %table, %2 {axis = 0} : (tensor<256xui8>, tensor<?x16xi32>) -> tensor<?x16xui8>
  return %3 : tensor<?x16xui8>
}
