// RUN: %{run-everywhere} %s

// Two products with 255 fit 16 bits if no weight is beyond 64, and one step further they may not.
!bytes = tensor<7x40xui8>
!sums = tensor<7x20xi32>
func.func @main(%x: !bytes) -> (!sums, !sums, !sums, !sums) {
  %top = q.constant dense<255> : !bytes
  %full = q.elementwise max %x, %top : (!bytes, !bytes) -> !bytes
  %high = q.constant dense<64> : tensor<40x20xi8>
  %low = q.constant dense<-64> : tensor<40x20xi8>
  %0 = q.matmul %full, %high : (!bytes, tensor<40x20xi8>) -> !sums
  %1 = q.matmul %x, %low : (!bytes, tensor<40x20xi8>) -> !sums
  // These two share a kernel, which must suit both.
  %beyond = q.constant dense<65> : tensor<40x20xi8>
  %2 = q.matmul %full, %low : (!bytes, tensor<40x20xi8>) -> !sums
  %3 = q.matmul %full, %beyond : (!bytes, tensor<40x20xi8>) -> !sums
  %4 = q.elementwise add %0, %0 : (!sums, !sums) -> !sums
  %5 = q.elementwise mul %1, %1 : (!sums, !sums) -> !sums
  return %4, %5, %2, %3 : !sums, !sums, !sums, !sums
}
