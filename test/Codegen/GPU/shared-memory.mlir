// RUN: q-opt %s --split-input-file --q-outline-kernels --convert-q-to-linalg --q-gpu-pack-weights \
// RUN:   --q-gather-weights --q-bufferize-calls --q-gpu-schedule-tiles | q-opt --split-input-file | FileCheck %s

// One barrier serves a step: the next inputs are loaded before the products, and stored after
// them to the other buffer.
// CHECK-LABEL: func @two_buffers_alternate(
// CHECK:         gpu.launch
// CHECK:           memref.alloc() : memref<{{[0-9]+}}xvector<4xi32>, #gpu.address_space<workgroup>>
// CHECK:           vector.load {{.+}} memref<?xi8>, vector<16xi8>
// CHECK:           memref.store {{.+}}xvector<4xi32>, #gpu.address_space<workgroup>>
// CHECK:           scf.for %[[STEP:[a-z0-9]+]] =
// CHECK-NEXT:        gpu.barrier
// CHECK:             vector.load {{.+}} memref<?xi8>, vector<16xi8>
// CHECK-NOT:         {{gpu.barrier|memref.store}}
// CHECK:             arith.xori
// CHECK:             arith.remui %[[STEP]], %c2
// CHECK:             memref.load {{.+}} #gpu.address_space<workgroup>>
// CHECK:             func.call @q.multiply.i8
// CHECK-NOT:         gpu.barrier
// CHECK:             memref.store {{.+}} #gpu.address_space<workgroup>>
// CHECK-NOT:         {{gpu.barrier|q.multiply}}
// CHECK:             scf.yield
// CHECK:           gpu.barrier
// CHECK:           func.call @q.multiply.i8
func.func @two_buffers_alternate(%x: tensor<?x1024xi8>) -> tensor<?x16xi32> {
  %w = q.constant dense<1> : tensor<1024x16xi8>
  %0 = q.matmul %x, %w : (tensor<?x1024xi8>, tensor<1024x16xi8>) -> tensor<?x16xi32>
  return %0 : tensor<?x16xi32>
}

// -----

// Zero weights cancel any integer beyond the depth.
// CHECK-LABEL: func @one_step_of_integers(
// CHECK-NOT:     {{scf.for|arith.select}}
// CHECK:         gpu.barrier
// CHECK-NOT:     gpu.barrier
func.func @one_step_of_integers(%x: tensor<16x20xi8>) -> tensor<16x16xi32> {
  %w = q.constant dense<1> : tensor<20x16xi8>
  %0 = q.matmul %x, %w : (tensor<16x20xi8>, tensor<20x16xi8>) -> tensor<16x16xi32>
  return %0 : tensor<16x16xi32>
}

// -----

// They would not cancel an infinity.
// CHECK-LABEL: func @floats_beyond_the_depth_are_zeros(
// CHECK:         arith.select {{.+}} : vector<4xi16>
// CHECK:         gpu.barrier
func.func @floats_beyond_the_depth_are_zeros(%x: tensor<16x20xf16>) -> tensor<16x16xf32> {
  %w = q.constant dense<1.0> : tensor<20x16xf16>
  %0 = q.matmul %x, %w : (tensor<16x20xf16>, tensor<20x16xf16>) -> tensor<16x16xf32>
  return %0 : tensor<16x16xf32>
}
