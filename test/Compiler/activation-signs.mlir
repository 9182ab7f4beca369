// REQUIRES: x86
// Signed activations cost nothing: their code, and even their weights, are
// those of the same model with unsigned activations.

// RUN: sed 's/STORED/ui8/g; s/ZERO/131/' %s | q-opt --q-to-llvm=target=cascadelake -o %t.unsigned
// RUN: sed 's/STORED/i8/g; s/ZERO/3/' %s | q-opt --q-to-llvm=target=cascadelake -o %t.signed
// RUN: diff %t.unsigned %t.signed
// RUN: FileCheck %s --input-file=%t.signed --implicit-check-not=pmadd

// CHECK: vpdpbusd
func.func @main(%x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %s = q.constant dense<0.3> : tensor<f32>
  %z = q.constant dense<ZERO> : tensor<STORED>
  %wz = q.constant dense<0> : tensor<i8>
  %stored = q.constant dense<2> : tensor<8x8xi8>
  %w = q.dequantize %stored, %s, %wz : (tensor<8x8xi8>, tensor<f32>, tensor<i8>) -> tensor<8x8xf32>
  %0 = q.quantize %x, %s, %z : (tensor<?x8xf32>, tensor<f32>, tensor<STORED>) -> tensor<?x8xSTORED>
  %1 = q.dequantize %0, %s, %z : (tensor<?x8xSTORED>, tensor<f32>, tensor<STORED>) -> tensor<?x8xf32>
  %2 = q.matmul %1, %w : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
  %3 = q.quantize %2, %s, %z : (tensor<?x8xf32>, tensor<f32>, tensor<STORED>) -> tensor<?x8xSTORED>
  %4 = q.dequantize %3, %s, %z : (tensor<?x8xSTORED>, tensor<f32>, tensor<STORED>) -> tensor<?x8xf32>
  %5 = q.matmul %4, %w : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
  return %5 : tensor<?x8xf32>
}
