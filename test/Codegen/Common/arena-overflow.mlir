// REQUIRES: x86
// RUN: not q-run %s --target=x86-64 --input-shape=0x65536 2>&1 | FileCheck %s

// The result has 2^64 elements, a count that must not wrap around to zero. The
// broadcast is empty, so it passes the limit on elements.
// CHECK: error: {{.*}}not enough memory
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?x?x?xf32> {
  %z = q.dim %x, 0 : tensor<?x?xf32>
  %n = q.dim %x, 1 : tensor<?x?xf32>
  %0 = q.broadcast %x [0, 1] to [%z, %n, %n, %n, %n] : tensor<?x?xf32> -> tensor<?x?x?x?x?xf32>
  %1 = q.reduce sum %0 [0] : tensor<?x?x?x?x?xf32> -> tensor<?x?x?x?xf32>
  return %1 : tensor<?x?x?x?xf32>
}
