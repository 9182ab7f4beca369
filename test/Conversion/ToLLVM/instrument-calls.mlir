// RUN: q-opt %s --q-outline-kernels --q-instrument-calls | FileCheck %s
// RUN: q-opt %s --q-outline-kernels --q-instrument-calls --q-lower-tasks | FileCheck %s --check-prefix=CONTEXT
// RUN: not q-opt %s --q-instrument-calls --q-instrument-calls 2>&1 | FileCheck %s --check-prefix=TWICE

// TWICE: error: the calls are instrumented already

// Equal layers share a kernel, but not a site. Each has 2 * 4 * 8 * 8 operations, reads
// (32 + 64) * 4 bytes and writes 32 * 4.
// CHECK-LABEL: func @equal_layers(
// CHECK:         %[[FIRST:.+]] = llvm.mlir.addressof
// CHECK-DAG:     %[[COUNT:.+]] = arith.constant 3 : i64
// CHECK-DAG:     %[[OPERATIONS:.+]] = arith.constant 512 : i64
// CHECK-DAG:     %[[READ:.+]] = arith.constant 384 : i64
// CHECK-DAG:     %[[WRITTEN:.+]] = arith.constant 128 : i64
// CHECK:         llvm.call @qrtBeginKernel(
// CHECK-NEXT:    call @matmul_0(
// CHECK-NEXT:    llvm.call @qrtEndKernel(%{{.+}}, %[[FIRST]], %[[COUNT]], %[[OPERATIONS]], %[[READ]], %[[WRITTEN]])
// CHECK:         llvm.call @qrtBeginKernel(
// CHECK-NEXT:    call @matmul_0(

// CONTEXT-LABEL: func @equal_layers(%arg0: !llvm.ptr,
// CONTEXT:         llvm.call @qrtBeginKernel(%arg0) :
// CONTEXT:         llvm.call @qrtEndKernel(%arg0,
func.func @equal_layers(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {
  %0 = q.matmul %x, %w : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32> loc("one"("MatMul"))
  %1 = q.matmul %0, %w : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32> loc("two"("MatMul"))
  return %1 : tensor<4x8xf32>
}

// Only the rows that are picked count as read, and the run says how many they are.
// CHECK-LABEL: func @dynamic(
// CHECK:         %[[ROWS:.+]] = q.dim %arg1, 0
// CHECK:         arith.minsi
// CHECK:         %[[SIZE:.+]] = arith.index_cast %[[ROWS]]
// CHECK:         llvm.call @qrtEndKernel({{.+}}, %[[SIZE]])
func.func @dynamic(%table: tensor<1000x8xf32>, %indices: tensor<?xi64>) -> tensor<?x8xf32> {
  %0 = q.gather %table, %indices {axis = 0} : (tensor<1000x8xf32>, tensor<?xi64>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: func @no_kernel(
// CHECK-NEXT:    return
func.func @no_kernel(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// CHECK: llvm.mlir.global {{.+}}\22name\22:\22one\22{{.+}}\22shape\22:\22m4 k8 n8\22
// CHECK: llvm.mlir.global {{.+}}\22name\22:\22two\22
// CHECK: llvm.mlir.global {{.+}}\22kind\22:\22gather\22{{.+}}\22shape\22:\22?x8\22
