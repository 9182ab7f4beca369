// REQUIRES: x86
// RUN: not q-run %s --target=x86-64 --input-shape=65536 2>&1 | FileCheck %s

// The result has 2^64 elements, a count that must not wrap around to zero.
// CHECK: error: {{.*}}not enough memory
func.func @main(%x: tensor<?xf32>) -> tensor<?x?x?x?xf32> {
  %n = q.dim %x, 0 : tensor<?xf32>
  %0 = q.broadcast %x [0] to [%n, %n, %n, %n] : tensor<?xf32> -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
