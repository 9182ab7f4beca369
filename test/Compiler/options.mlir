// REQUIRES: x86
// RUN: q-opt %s --q-to-linalg | FileCheck %s --check-prefix=LAST
// RUN: q-opt %s --q-to-linalg=channels-last=false | FileCheck %s --check-prefix=FIRST --implicit-check-not=transpose
// LAST:  call @transpose
// LAST:  q.contraction
// FIRST: call @conv{{.+}} -> tensor<?x16x6xf32>

// RUN: q-opt %s --q-to-llvm=target=cascadelake | FileCheck %s --check-prefix=TILES
// RUN: q-opt %s --q-to-llvm='target=cascadelake optimize=true channels-last=true schedule=tiles' | FileCheck %s --check-prefix=TILES
// TILES: llvm.call @transpose
// TILES: vpdpbusd

// RUN: q-opt %s --q-to-llvm='target=cascadelake channels-last=false' \
// RUN:   | FileCheck %s --check-prefix=VECTORS --implicit-check-not=transpose
// RUN: q-opt %s --q-to-llvm='target=cascadelake schedule=vectors' \
// RUN:   | FileCheck %s --check-prefix=VECTORS --implicit-check-not=vpdpbusd
// VECTORS-DAG: llvm.call @qrtLaunch
// VECTORS-DAG: llvm.mul {{.+}} : vector<{{[0-9]+}}xi32>

// RUN: q-opt %s --q-to-llvm='target=cascadelake schedule=loops' | FileCheck %s --check-prefix=LOOPS --implicit-check-not=vector
// LOOPS: llvm.mul {{.+}} : i32

// RUN: q-opt %s --q-to-llvm='target=cascadelake optimize=false' | FileCheck %s --check-prefix=FLOATS --implicit-check-not=vpdpbusd
// FLOATS: llvm.intr.fmuladd{{.+}} -> vector<16xf32>

// RUN: not q-opt %s --q-to-llvm=target=abacus 2>&1 | FileCheck %s --check-prefix=TARGET
// RUN: not q-opt %s --q-to-llvm='target=i386 schedule=loops' 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: unknown target '{{abacus|i386}}'; expected 'host' or an LLVM CPU name

// RUN: not q-opt %s --q-to-llvm='target=x86-64 schedule=fast' 2>&1 | FileCheck %s --check-prefix=SCHEDULE
// SCHEDULE: Cannot find option named 'fast'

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
