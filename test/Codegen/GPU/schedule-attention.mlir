// RUN: q-opt %s --q-to-linalg --q-bufferize-calls --q-gpu-schedule-attention=chip=gfx942 \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// Eight lanes share a depth of 32.
// CHECK-LABEL:   func private @attention_0(
// CHECK:           scf.for
// CHECK:             vector.load {{.+}} vector<4xf32>
// CHECK-COUNT-3:     gpu.shuffle xor
// CHECK-NOT:         gpu.shuffle
// CHECK:             arith.shli
!queries = tensor<1x?x4x32xf32>
!keys = tensor<1x2x?x32xf32>
func.func @main(%q: !queries, %k: !keys, %v: !keys) -> !queries {
  %0 = q.attention %q, %k, %v {scale = 0.25 : f32} : (!queries, !keys, !keys) -> !queries
  return %0 : !queries
}
