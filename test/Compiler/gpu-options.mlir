// RUN: q-opt %s --q-to-rocdl | FileCheck %s --check-prefix=TILES
// RUN: q-opt %s --q-to-rocdl='chip=gfx942 optimize=true channels-last=true schedule=tiles' | FileCheck %s --check-prefix=TILES
// TILES: gpu.launch_func @kernels::@transpose
// TILES: #rocdl.target<{{.*}}chip = "gfx942"
// TILES: rocdl.mfma.i32.16x16x32.i8

// RUN: q-opt %s --q-to-rocdl=channels-last=false \
// RUN:   | FileCheck %s --check-prefix=THREADS --implicit-check-not=transpose --implicit-check-not=mfma
// RUN: q-opt %s --q-to-rocdl=schedule=loops | FileCheck %s --check-prefix=THREADS --implicit-check-not=mfma
// THREADS: gpu.launch_func @kernels::@conv

// RUN: q-opt %s --q-to-rocdl=optimize=false | FileCheck %s --check-prefix=FLOATS
// FLOATS: rocdl.mfma.f32.16x16x4f32

// A sibling of a tested chip, down to LLVM IR.
// RUN: q-opt %s --q-to-rocdl=chip=gfx1151 --q-rocdl-to-llvm | q-translate --mlir-to-llvmir | FileCheck %s --check-prefix=HOST
// HOST-DAG: c"gfx1151\00"
// HOST-DAG: define ptr @q_main(ptr %0, ptr %1, ptr %2, ptr %3)
// HOST-DAG: call void @qrtLaunchKernel(

// RUN: not q-opt %s --q-to-rocdl=chip=gfx1 2>&1 | FileCheck %s --check-prefix=CHIP
// RUN: not q-opt %s --q-to-rocdl='chip=gfx1 schedule=loops' 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: error: unknown chip 'gfx1'; expected one of gfx90a,

func.func @main(%x: tensor<?x4x8xui8>) -> tensor<?x16x6xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %xz = q.constant dense<3> : tensor<ui8>
  %wz = q.constant dense<0> : tensor<i8>
  %w = q.constant dense<2> : tensor<16x4x3xi8>
  %0 = q.dequantize %x, %s, %xz : (tensor<?x4x8xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x4x8xf32>
  %1 = q.dequantize %w, %s, %wz : (tensor<16x4x3xi8>, tensor<f32>, tensor<i8>) -> tensor<16x4x3xf32>
  %2 = q.conv %0, %1 {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<?x4x8xf32>, tensor<16x4x3xf32>) -> tensor<?x16x6xf32>
  return %2 : tensor<?x16x6xf32>
}
