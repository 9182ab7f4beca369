// REQUIRES: x86
// DEFINE: %{target} = x86-64-v3
// DEFINE: %{pack} = q-opt %s --split-input-file --q-to-linalg --q-cpu-pack-weights=target=%{target}
// DEFINE: %{schedule} = %{pack} --q-gather-weights --q-bufferize-calls --q-cpu-schedule-blocks=target=%{target}
// RUN: %{pack} | FileCheck %s --check-prefix=PACKED
// RUN: %{schedule} | FileCheck %s --check-prefixes=CHECK,AVX2
// REDEFINE: %{target} = cascadelake
// RUN: %{schedule} | FileCheck %s --check-prefixes=CHECK,VNNI

// Eight codes share a word, and a zero point that all blocks share takes no memory.
// PACKED-LABEL: func @bytes(
// PACKED:         call @block_matmul_0({{.+}}) : (tensor<?x64xi8>, tensor<2x8x16xi32>, tensor<2x2x16xf32>, tensor<?x2xf32>)
// CHECK-LABEL:  func @bytes(
// CHECK:          scf.forall
// AVX2:           llvm.x86.avx2.pmadd.ub.sw
// AVX2:           llvm.x86.avx2.pmadd.wd
// VNNI:           llvm.x86.avx512.vpdpbusd.512
// CHECK-NOT:      q.block_product
func.func @bytes(%x: tensor<?x64xi8>, %xs: tensor<?x2xf32>) -> tensor<?x32xf32> {
  %w = q.constant dense<3> : tensor<64x32xui4>
  %s = q.constant dense<0.5> : tensor<2x32xf32>
  %z = q.constant dense<8> : tensor<2x32xui4>
  %0 = q.block_matmul %x, %w, %s, %z, %xs {block_size = 32}
      : (tensor<?x64xi8>, tensor<64x32xui4>, tensor<2x32xf32>, tensor<2x32xui4>, tensor<?x2xf32>) -> tensor<?x32xf32>
  return %0 : tensor<?x32xf32>
}

// -----

// CHECK-LABEL: func @floats(
// CHECK:         scf.forall
// CHECK:         arith.sitofp
// CHECK:         vector.fma
func.func @floats(%x: tensor<?x64xf32>) -> tensor<?x32xf32> {
  %w = q.constant dense<1> : tensor<64x32xi2>
  %s = q.constant dense<0.5> : tensor<2x32xf32>
  %z = q.constant dense<0> : tensor<2x32xi2>
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 32}
      : (tensor<?x64xf32>, tensor<64x32xi2>, tensor<2x32xf32>, tensor<2x32xi2>) -> tensor<?x32xf32>
  return %0 : tensor<?x32xf32>
}

// -----

// CHECK-LABEL: func @weights_that_vary(
// CHECK-NOT:     scf.forall
// CHECK:         q.block_product
func.func @weights_that_vary(%x: tensor<?x64xf32>, %w: tensor<64x32xi8>, %s: tensor<2x32xf32>, %z: tensor<2x32xi8>) -> tensor<?x32xf32> {
  %0 = q.block_matmul %x, %w, %s, %z {block_size = 32}
      : (tensor<?x64xf32>, tensor<64x32xi8>, tensor<2x32xf32>, tensor<2x32xi8>) -> tensor<?x32xf32>
  return %0 : tensor<?x32xf32>
}
