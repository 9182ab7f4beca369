// REQUIRES: x86
// RUN: q-opt %s --q-to-linalg | FileCheck %s --check-prefix=LINALG
// RUN: q-opt %s --q-to-linalg --q-bufferize-calls --q-cpu-schedule-attention=target=x86-64-v3 \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// LINALG-LABEL: func private @attention_0(
// LINALG:         math.exp
// LINALG:         linalg.generic {{.+}}q.attention = false

// No buffer grows with the sequence. Tiles of queries come first, then single ones.
// CHECK-LABEL: func private @attention_0(
// CHECK:         scf.forall
// CHECK-NOT:       memref.alloc(%
// CHECK:           memref.alloc() : memref<1536xf32>
// CHECK-NOT:       memref.alloc(%
// CHECK:           math.fma {{.+}} : vector<16xf32>
// CHECK:         scf.forall
// CHECK:           vector.reduction <add>, {{.+}} : vector<32xf32>
!queries = tensor<1x?x4x32xf32>
!keys = tensor<1x2x?x32xf32>
func.func @main(%q: !queries, %k: !keys, %v: !keys) -> !queries {
  %0 = q.attention %q, %k, %v {scale = 0.25 : f32} : (!queries, !keys, !keys) -> !queries
  return %0 : !queries
}
