// REQUIRES: x86
// RUN: q-opt %s --q-cpu-lower-lookups=target=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: q-opt %s --q-cpu-lower-lookups=target=znver4 | FileCheck %s --check-prefixes=CHECK,VBMI
// RUN: q-opt %s --q-cpu-lower-lookups=target=x86-64 | FileCheck %s --check-prefixes=CHECK,SSE

// CHECK-LABEL:  func @bytes(
// AVX2-COUNT-16:  "llvm.x86.avx2.pshuf.b"
// AVX2-COUNT-15:  arith.select
// VBMI-COUNT-2:   "llvm.x86.avx512.vpermi2var.qi.512"
// SSE:            vector.gather
// CHECK-NOT:      {{call_intrinsic|vector.gather}}
func.func @bytes(%table: memref<256xi8>, %keys: vector<32xi8>) -> vector<32xi8> {
  %zero = arith.constant 0 : index
  %all = arith.constant dense<true> : vector<32xi1>
  %indices = arith.extui %keys : vector<32xi8> to vector<32xi32>
  %0 = vector.gather %table[%zero][%indices], %all, %keys
      : memref<256xi8>, vector<32xi32>, vector<32xi1>, vector<32xi8> into vector<32xi8>
  return %0 : vector<32xi8>
}

// CHECK-LABEL: func @table_of_unknown_size(
// CHECK:         vector.gather
func.func @table_of_unknown_size(%table: memref<?xi8>, %keys: vector<32xi8>) -> vector<32xi8> {
  %zero = arith.constant 0 : index
  %all = arith.constant dense<true> : vector<32xi1>
  %indices = arith.extui %keys : vector<32xi8> to vector<32xi32>
  %0 = vector.gather %table[%zero][%indices], %all, %keys
      : memref<?xi8>, vector<32xi32>, vector<32xi1>, vector<32xi8> into vector<32xi8>
  return %0 : vector<32xi8>
}
