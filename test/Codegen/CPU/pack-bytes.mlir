// REQUIRES: x86
// DEFINE: %{target} = x86-64-v3
// DEFINE: %{pack} = q-opt %s --split-input-file --q-to-linalg --q-gather-weights --q-bufferize-calls \
// DEFINE:   --q-cpu-schedule-vectors=target=%{target} --q-cpu-pack-bytes=target=%{target}
// RUN: %{pack} | FileCheck %s
// REDEFINE: %{target} = x86-64
// RUN: %{pack} | not grep call_intrinsic

// CHECK-LABEL: func @unsigned(
// CHECK-NOT:     arith.cmpf ogt
// CHECK-COUNT-2: "llvm.x86.avx.cvt.ps2dq.256"
// CHECK:         "llvm.x86.avx2.packssdw"
// CHECK:         llvm.intr.sadd.sat
// CHECK:         "llvm.x86.avx2.packuswb"
// What is left over goes one by one.
// CHECK:         arith.trunci {{.+}} : i32 to i8
func.func @unsigned(%x: tensor<?xf32>, %s: tensor<f32>, %z: tensor<ui8>) -> tensor<?xui8> {
  %0 = q.quantize %x, %s, %z : (tensor<?xf32>, tensor<f32>, tensor<ui8>) -> tensor<?xui8>
  return %0 : tensor<?xui8>
}

// -----

// CHECK-LABEL: func @signed(
// CHECK:         "llvm.x86.avx2.packsswb"
func.func @signed(%x: tensor<64xf32>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<64xi8> {
  %0 = q.quantize %x, %s, %z : (tensor<64xf32>, tensor<f32>, tensor<i8>) -> tensor<64xi8>
  return %0 : tensor<64xi8>
}

// -----

// CHECK-LABEL: func @narrower_range(
// CHECK-NOT:     call_intrinsic
func.func @narrower_range(%x: tensor<64xf32>, %s: tensor<f32>, %z: tensor<i4>) -> tensor<64xi4> {
  %0 = q.quantize %x, %s, %z : (tensor<64xf32>, tensor<f32>, tensor<i4>) -> tensor<64xi4>
  return %0 : tensor<64xi4>
}

// -----

// CHECK-LABEL: func @widened_again(
// CHECK-NOT:     call_intrinsic
func.func @widened_again(%x: tensor<64xf32>, %s: tensor<f32>, %z: tensor<i8>) -> tensor<64xf32> {
  %0 = q.quantize %x, %s, %z : (tensor<64xf32>, tensor<f32>, tensor<i8>) -> tensor<64xi8>
  %1 = q.dequantize %0, %s, %z : (tensor<64xi8>, tensor<f32>, tensor<i8>) -> tensor<64xf32>
  return %1 : tensor<64xf32>
}
