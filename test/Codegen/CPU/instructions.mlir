// RUN: split-file %s %t
// DEFINE: %{target} =
// DEFINE: %{compile} = q-opt --q-to-llvm=target=%{target} | q-translate --mlir-to-llvmir \
// DEFINE:   | opt -O2 --disable-loop-unrolling | llc
// DEFINE: %{check} = FileCheck %s --implicit-check-not=pmaddubsw --input-file=%t/integers.s
// DEFINE: %{loops} = %python %S/Inputs/inner_loops.py
// DEFINE: %{blocks} = %python %S/Inputs/blocks.py
// DEFINE: %{unspilled} = FileCheck %s --implicit-check-not=32-byte
// DEFINE: %{tidy} = FileCheck %s --implicit-check-not=Spill --implicit-check-not=Reload --implicit-check-not=cmov

// REDEFINE: %{target} = cascadelake
// RUN: cat %t/integers.mlir | %{compile} > %t/integers.s
// RUN: %{check} --check-prefix=DOT -DDOT=vpdpbusd -DREGISTER=zmm
// RUN: %{loops} vpdpbusd < %t/integers.s | %{tidy} --check-prefix=LOOP
// RUN: cat %t/floats.mlir | %{compile} | FileCheck %s --check-prefix=FLOAT -DREGISTER=zmm

// REDEFINE: %{target} = znver4
// RUN: cat %t/integers.mlir | %{compile} > %t/integers.s
// RUN: %{check} --check-prefix=DOT -DDOT=vpdpbusd -DREGISTER=zmm
// RUN: %{loops} vpdpbusd < %t/integers.s | %{tidy} --check-prefix=LOOP
// RUN: cat %t/halves.mlir | %{compile} | %{loops} vdpbf16ps | %{tidy} --check-prefix=HALF

// REDEFINE: %{target} = alderlake
// RUN: cat %t/integers.mlir | %{compile} > %t/integers.s
// RUN: %{check} --check-prefix=DOT '-DDOT={vex} vpdpbusd' -DREGISTER=ymm --implicit-check-not=zmm
// RUN: %{loops} vpdpbusd < %t/integers.s | %{tidy} --check-prefix=LOOP

// REDEFINE: %{target} = x86-64-v3
// RUN: cat %t/integers.mlir | %{compile} > %t/integers.s
// RUN: FileCheck %s --input-file=%t/integers.s --check-prefix=DOT -DDOT=vpmaddwd -DREGISTER=ymm --implicit-check-not=vpdpbusd
// RUN: %{blocks} vpmaddubsw 24 < %t/integers.s | %{unspilled} --check-prefix=BLOCK
// RUN: cat %t/floats.mlir | %{compile} | FileCheck %s --check-prefix=FLOAT -DREGISTER=ymm
// The scalars of a tail must not take registers from the sums.
// RUN: cat %t/tail.mlir | %{compile} | %{blocks} vpmaddubsw 24 | %{unspilled} --check-prefix=TAIL
// Nor must the center that the slower tiers need.
// RUN: sed 's/%%x, %%w/%%x minus %%z : tensor<ui8>, %%w/' %t/tail.mlir | %{compile} | %{blocks} vpmaddubsw 24 | %{unspilled} --check-prefix=TAIL
// Too few channels for short sums, and weights of 7 bits.
// RUN: sed 's/dense<65>/dense<64>/; s/320x/20x/g' %t/tail.mlir | %{compile} | %{loops} vpmaddubsw | %{tidy} --check-prefix=TAIL

// REDEFINE: %{target} = neoverse-n1
// RUN: cat %t/integers.mlir | %{compile} | FileCheck %s --check-prefix=ARM
// ARM-LABEL: {{^}}matmul_{{[0-9]}}_task:
// ARM:         sdot v{{[0-9]+}}.4s
// ARM-LABEL: {{^}}conv_{{[0-9]}}_task:
// ARM:         sdot v{{[0-9]+}}.4s

// REDEFINE: %{target} = x86-64
// RUN: cat %t/integers.mlir | %{compile} > %t/integers.s
// RUN: %{check} --check-prefix=DOT -DDOT=pmaddwd -DREGISTER=xmm --implicit-check-not=ymm
// RUN: %{loops} pmaddwd < %t/integers.s | %{tidy} --check-prefix=LOOP

// The product and the convolution each have a loop of dots, which stays in registers.
// LOOP-COUNT-2: Inner Loop Header
// BLOCK-COUNT-48: vpmaddubsw

//--- integers.mlir
// DOT-LABEL: {{^}}matmul_0_task:
// DOT:         [[DOT]] {{.*}}%[[REGISTER]]
// DOT-LABEL: {{^}}conv_1_task:
// DOT:         [[DOT]] {{.*}}%[[REGISTER]]
// DOT-LABEL: {{^}}conv_2_task:
// DOT:         [[DOT]] {{.*}}%[[REGISTER]]
func.func @main(%rows: tensor<?x256xui8>, %image: tensor<?x14x14x64xui8>)
    -> (tensor<?x64xi32>, tensor<?x14x14x64xi32>, tensor<?x14x14x64xi32>) {
  %matrix = q.constant dense<65> : tensor<256x64xi8>
  %dense = q.constant dense<65> : tensor<64x3x3x64xi8>
  %depthwise = q.constant dense<65> : tensor<64x3x3x1xi8>
  %0 = q.matmul %rows, %matrix : (tensor<?x256xui8>, tensor<256x64xi8>) -> tensor<?x64xi32>
  %1 = q.conv %image, %dense {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>, channels_last}
      : (tensor<?x14x14x64xui8>, tensor<64x3x3x64xi8>) -> tensor<?x14x14x64xi32>
  %2 = q.conv %image, %depthwise {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>, groups = 64, channels_last}
      : (tensor<?x14x14x64xui8>, tensor<64x3x3x1xi8>) -> tensor<?x14x14x64xi32>
  return %0, %1, %2 : tensor<?x64xi32>, tensor<?x14x14x64xi32>, tensor<?x14x14x64xi32>
}

//--- floats.mlir
// FLOAT-LABEL: {{^}}matmul_0_task:
// FLOAT:         vfmadd{{[0-9]+}}ps {{.*}}%[[REGISTER]]
// Multiplying by a reciprocal would round some values to another step.
// FLOAT-LABEL: {{^}}quantize_1_task:
// FLOAT-NOT:     {{vrcp|vmulps}}
// FLOAT:         vdivps
// FLOAT:         vcvtps2dq
func.func @main(%x: tensor<?x64xf32>) -> (tensor<?x64xf32>, tensor<?x64xui8>) {
  %w = q.constant dense<3.0> : tensor<64x64xf32>
  %s = q.constant dense<0.3> : tensor<f32>
  %z = q.constant dense<7> : tensor<ui8>
  %0 = q.matmul %x, %w : (tensor<?x64xf32>, tensor<64x64xf32>) -> tensor<?x64xf32>
  %1 = q.quantize %x, %s, %z : (tensor<?x64xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x64xui8>
  return %0, %1 : tensor<?x64xf32>, tensor<?x64xui8>
}

//--- tail.mlir
// TAIL: vpmaddubsw
func.func @main(%x: tensor<49x320xui8>, %s: tensor<1280xf32>, %z: tensor<ui8>) -> tensor<49x1280xui8> {
  %w = q.constant dense<65> : tensor<320x1280xi8>
  %0 = q.matmul %x, %w : (tensor<49x320xui8>, tensor<320x1280xi8>) -> tensor<49x1280xi32>
  %1 = q.broadcast %z [] to [1280] : tensor<ui8> -> tensor<1280xui8>
  %2 = q.requantize %0, %s, %1 {axis = 1} : (tensor<49x1280xi32>, tensor<1280xf32>, tensor<1280xui8>) -> tensor<49x1280xui8>
  return %2 : tensor<49x1280xui8>
}

//--- halves.mlir
// HALF: vdpbf16ps {{.*}}%zmm
func.func @main(%x: tensor<?x64xbf16>) -> tensor<?x64xf32> {
  %w = q.constant dense<3.0> : tensor<64x64xbf16>
  %0 = q.matmul %x, %w : (tensor<?x64xbf16>, tensor<64x64xbf16>) -> tensor<?x64xf32>
  return %0 : tensor<?x64xf32>
}
