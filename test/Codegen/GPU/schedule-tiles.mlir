// RUN: split-file %s %t
// DEFINE: %{chip} = gfx942
// DEFINE: %{packed} = %{chip}
// DEFINE: %{schedule} = q-opt --q-outline-kernels --convert-q-to-linalg --q-gpu-pack-weights=chip=%{packed} \
// DEFINE:   --q-gather-weights --q-bufferize-calls --q-gpu-schedule-tiles=chip=%{chip}
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s -DFILTERS=2 -DINPUTS=2 -DSUMS=4
// RUN: %{schedule} %t/cases.mlir --split-input-file | FileCheck %s --check-prefix=CASES
// REDEFINE: %{chip} = gfx1100
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s -DFILTERS=4 -DINPUTS=4 -DSUMS=8
// REDEFINE: %{chip} = gfx1030
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s -DFILTERS=4 -DINPUTS=1 -DSUMS=4

// Weights that are packed for another chip, or not at all.
// REDEFINE: %{packed} = gfx942
// RUN: %{schedule} %t/matmul.mlir | FileCheck %s --check-prefix=UNTOUCHED
// RUN: q-opt %t/matmul.mlir --q-to-linalg --q-gather-weights --q-bufferize-calls --q-gpu-schedule-tiles \
// RUN:   | FileCheck %s --check-prefix=UNTOUCHED
// RUN: not q-opt %t/matmul.mlir --q-gpu-schedule-tiles=chip=gfx1 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNTOUCHED-NOT: gpu.launch
// UNTOUCHED:     q.contraction
// UNKNOWN:       error: unknown chip 'gfx1'

//--- matmul.mlir
// The tail is computed from the sums in registers.
// CHECK-LABEL: func private @matmul_0(
// CHECK:         gpu.launch
// CHECK:           scf.for
// CHECK:             func.call @q.multiply.i8(
// CHECK:             scf.yield
// CHECK:           arith.sitofp {{.+}} : vector<
// CHECK:           vector.store {{.+}}xf32>
// CHECK:           gpu.terminator
// CHECK-NOT:     linalg.generic
// CHECK:       func private @q.multiply.i8(vector<[[FILTERS]]xi32>, vector<[[INPUTS]]xi32>, vector<[[SUMS]]xi32>)
func.func @main(%x: tensor<64x1024xi8>) -> tensor<64x32xf32> {
  %w = q.constant dense<1> : tensor<1024x32xi8>
  %0 = q.matmul %x, %w : (tensor<64x1024xi8>, tensor<1024x32xi8>) -> tensor<64x32xi32>
  %1 = q.cast %0 : tensor<64x32xi32> -> tensor<64x32xf32>
  return %1 : tensor<64x32xf32>
}

//--- cases.mlir
// CASES-LABEL: func @dynamic_rows_are_guarded(
// CASES:         gpu.launch blocks({{.+}}) in (%{{[a-z0-9]+}} = %{{[0-9]+}},
// CASES:           func.call @q.multiply.f16(
// CASES:           scf.if
// CASES:             vector.store
func.func @dynamic_rows_are_guarded(%x: tensor<?x32xf16>) -> tensor<?x16xf32> {
  %w = q.constant dense<1.0> : tensor<32x16xf16>
  %0 = q.matmul %x, %w : (tensor<?x32xf16>, tensor<32x16xf16>) -> tensor<?x16xf32>
  return %0 : tensor<?x16xf32>
}

// -----

// The windows and the padding are never written out.
// CASES-LABEL: func @convolution_is_implicit(
// CASES:       func private @conv_0(
// CASES-NOT:     {{memref.alloc.+xi8>|tensor.pad}}
// CASES:         func.call @q.multiply.i8(
func.func @convolution_is_implicit(%x: tensor<1x?x16xi8>) -> tensor<1x?x8xi32> {
  %w = q.constant dense<1> : tensor<8x3x16xi8>
  %0 = q.conv %x, %w {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 1, 1>, channels_last}
      : (tensor<1x?x16xi8>, tensor<8x3x16xi8>) -> tensor<1x?x8xi32>
  return %0 : tensor<1x?x8xi32>
}
