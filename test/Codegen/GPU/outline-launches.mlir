// RUN: q-opt %s --q-gpu-outline-launches --split-input-file --verify-diagnostics | FileCheck %s

// CHECK:       module attributes {gpu.container_module}
// CHECK-LABEL: func private @fill(
// CHECK-NOT:     arith.constant 2.5
// CHECK:         gpu.launch_func @kernels::@fill {{.+}} args(%arg0 : memref<64xf32>)
// CHECK-LABEL: func private @dynamic(
// CHECK:         %[[ROWS:.+]] = memref.dim %arg0
// CHECK:         %[[START:.+]] = memref.reinterpret_cast %arg0 {{.+}} to memref<1xindex>
// CHECK:         gpu.launch_func @kernels::@dynamic {{.+}} args(%[[START]] : memref<1xindex>, %[[ROWS]] : index)

// CHECK-LABEL: gpu.module @kernels
// CHECK:         gpu.func @fill(%arg0: memref<64xf32> {llvm.noalias}) kernel
// CHECK-SAME:      known_block_size = array<i32: 64, 1, 1>
// CHECK:           arith.constant 2.5
// CHECK:         gpu.func @dynamic(%arg0: memref<1xindex> {llvm.noalias}, %arg1: index) kernel
// CHECK-NEXT:      %[[BUFFER:.+]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1, 8]
// CHECK:           memref.dim %[[BUFFER]]
// CHECK:           arith.muli
func.func private @fill(%out: memref<64xf32>) attributes {q.kernel} {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %value = arith.constant 2.5 : f32
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%i, %j, %k) in (%l = %c64, %m = %c1, %n = %c1) {
    memref.store %value, %out[%i] : memref<64xf32>
    gpu.terminator
  }
  return
}

func.func private @dynamic(%out: memref<?x8xindex>) attributes {q.kernel} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?x8xindex>
  %square = arith.muli %rows, %rows : index
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%i, %j, %k) in (%l = %c1, %m = %c1, %n = %c1) {
    memref.store %square, %out[%a, %i] : memref<?x8xindex>
    gpu.terminator
  }
  return
}

// -----

// CHECK-LABEL: gpu.func @shares() workgroup(%{{.+}} : memref<4xf32, #gpu.address_space<workgroup>>) kernel
// CHECK-NOT:     memref.alloc
func.func private @shares() attributes {q.kernel} {
  %c1 = arith.constant 1 : index
  %value = arith.constant 2.5 : f32
  gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%i, %j, %k) in (%l = %c1, %m = %c1, %n = %c1) {
    %shared = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
    memref.store %value, %shared[%i] : memref<4xf32, #gpu.address_space<workgroup>>
    gpu.terminator
  }
  return
}

// -----

func.func private @on_the_host(%x: memref<4xf32>, %out: memref<4xf32>) attributes {q.kernel} {
  // expected-error @+1 {{'memref.copy' op has no schedule for a GPU}}
  memref.copy %x, %out : memref<4xf32> to memref<4xf32>
  return
}
