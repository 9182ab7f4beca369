// RUN: split-file %s %t
// RUN: q-opt %t/model.mlir --q-lower-launches | FileCheck %s --implicit-check-not=gpu.
// RUN: q-opt %t/model.mlir --q-lower-launches --q-lower-entry | FileCheck %s --check-prefix=ENTRY
// RUN: q-opt %t/invalid.mlir --q-lower-launches --split-input-file --verify-diagnostics

//--- model.mlir
module attributes {gpu.container_module, q.weights = dense<1> : tensor<24xi8>} {
  gpu.binary @kernels [#gpu.object<#rocdl.target<chip = "gfx1100">, bin = "code">]

  // CHECK-LABEL: func @main(
  // CHECK:         llvm.call @qrtUpload(%arg0,
  // CHECK-NOT:     memref.copy

  // ENTRY-LABEL: func @q_main(
  // ENTRY:         %[[PROGRAM:.+]] = llvm.mlir.addressof @q_program
  // ENTRY:         llvm.call @qrtBeginDeviceRun(%arg0, %[[PROGRAM]], %arg1,
  // ENTRY:         llvm.call @qrtGetDeviceWeights(%arg0)
  // ENTRY:         llvm.call @qrtUpload(%arg0,
  // ENTRY:         %[[OUTPUT:.+]] = llvm.call @qrtDownload(%arg0,
  // ENTRY:         llvm.store %[[OUTPUT]],
  // ENTRY:         llvm.call @qrtEndRun(%arg0)
  func.func @main(%context: !llvm.ptr, %weights: memref<24xi8>, %x: memref<?xf32>) -> memref<?xf32> {
    %c0 = arith.constant 0 : index
    %n = memref.dim %x, %c0 : memref<?xf32>
    %arena = memref.alloc() : memref<128xi8>
    %y = memref.view %arena[%c0][%n] : memref<128xi8> to memref<?xf32>
    memref.copy %x, %y : memref<?xf32> to memref<?xf32>
    return %y : memref<?xf32>
  }

  // ENTRY-LABEL: func @q_step(
  // ENTRY:         llvm.call @qrtReadInput(%arg0,
  // ENTRY:         llvm.call @qrtBeginDeviceRun(
  // ENTRY:         llvm.call @qrtMapCache(%arg0,
  // ENTRY:         llvm.call @qrtRead(%arg0,
  // ENTRY:         llvm.call @qrtDownload(%arg0,
  func.func @step(%context: !llvm.ptr, %weights: memref<24xi8>, %length: memref<i64>,
                  %cache: memref<?xi32> {q.cache}) -> memref<?xi32> {
    %bits = memref.load %length[] : memref<i64>
    %n = arith.index_cast %bits : i64 to index
    %arena = memref.alloc(%n) : memref<?xi8>
    %entry = memref.load %cache[%n] : memref<?xi32>
    return %cache : memref<?xi32>
  }

  // CHECK-LABEL: func private @reads(
  // CHECK:         memref.load %arg1[]
  // CHECK:         %[[BITS:.+]] = llvm.call @qrtRead(%arg0,
  // CHECK:         arith.trunci %[[BITS]] : i64 to i32
  func.func private @reads(%context: !llvm.ptr, %input: memref<i32>) -> (i32, i32) {
    %computed = memref.alloc() {alignment = 64} : memref<i32>
    %0 = memref.load %input[] : memref<i32>
    %1 = memref.load %computed[] : memref<i32>
    return %0, %1 : i32, i32
  }

  // The second pointer is aligned, which leaves a gap of 4 bytes.
  // CHECK-LABEL: func private @launches(
  // CHECK:         llvm.alloca {{.+}} x !llvm.struct<(ptr, i32, ptr, i32)>
  // CHECK:         %[[FIRST:.+]] = builtin.unrealized_conversion_cast %c0
  // CHECK:         %[[BLOCKS:.+]] = builtin.unrealized_conversion_cast %arg2
  // CHECK:         %[[THREADS:.+]] = builtin.unrealized_conversion_cast %c64
  // CHECK:         %[[BYTES:.+]] = builtin.unrealized_conversion_cast %c28
  // CHECK:         llvm.call @qrtLaunchKernel(%arg0, %[[FIRST]], %[[BLOCKS]], %[[THREADS]], %{{.+}}, %[[BYTES]])
  // CHECK:         llvm.alloca {{.+}} x !llvm.struct<(ptr)>
  // CHECK:         %[[SECOND:.+]] = builtin.unrealized_conversion_cast %c1
  // CHECK:         llvm.call @qrtLaunchKernel(%arg0, %[[SECOND]],
  func.func private @launches(%context: !llvm.ptr, %x: memref<1xf32>, %n: index) attributes {q.kernel} {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch_func @kernels::@first blocks in (%n, %c1, %c1) threads in (%c64, %c1, %c1)
        args(%x : memref<1xf32>, %n : index, %x : memref<1xf32>, %n : index)
    gpu.launch_func @kernels::@second blocks in (%n, %c1, %c1) threads in (%c64, %c1, %c1) args(%x : memref<1xf32>)
    return
  }

  // CHECK-LABEL: llvm.mlir.global private constant @q_program()
  // CHECK:         llvm.mlir.constant(2 : i64)
  // CHECK-NEXT:    llvm.mlir.constant(24 : i64)
  // CHECK:       @chip("gfx1100\00")
  // CHECK:       @code("code\00") {{.+}}alignment = 64
  // CHECK:       @kernel_names("first\00second\00")
}

//--- invalid.mlir
// expected-error @+1 {{expected one code object, weights, and a context in each function}}
module attributes {q.weights = dense<1> : tensor<24xi8>} {
}

// -----

// expected-error @+1 {{expected one code object, weights, and a context in each function}}
module attributes {q.weights = dense<1> : tensor<24xi8>} {
  gpu.binary @kernels [#gpu.object<#rocdl.target<chip = "gfx1100">, bin = "code">]
  func.func @main(%weights: memref<24xi8>) {
    return
  }
}
