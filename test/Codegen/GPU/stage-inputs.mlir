// RUN: q-opt %s --q-gpu-stage-inputs --split-input-file --verify-diagnostics | FileCheck %s

func.func private @kernel(memref<8xi8>, memref<4xf32>)

// CHECK-LABEL: func @inputs_but_not_weights(
// CHECK-NEXT:    %[[COPY:.+]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT:    memref.copy %arg1, %[[COPY]]
// CHECK-NEXT:    call @kernel(%arg0, %[[COPY]])
func.func @inputs_but_not_weights(%weights: memref<8xi8>, %x: memref<4xf32>, %unused: memref<4xf32>) {
  call @kernel(%weights, %x) : (memref<8xi8>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func @cache_is_left_to_the_runtime(
// CHECK-NEXT:    call @kernel(%arg0, %arg1)
func.func @cache_is_left_to_the_runtime(%weights: memref<8xi8>, %x: memref<4xf32> {q.cache}) {
  call @kernel(%weights, %x) : (memref<8xi8>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: func @sizes_stay_on_the_host(
// CHECK-NOT:     memref.alloc
// CHECK:         memref.load %arg1
func.func @sizes_stay_on_the_host(%weights: memref<0xi8>, %sizes: memref<?xi64>) -> (index, i64) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %sizes, %c0 : memref<?xi64>
  %first = memref.load %sizes[%c0] : memref<?xi64>
  return %n, %first : index, i64
}

// CHECK-LABEL: func @dynamic_is_checked_at_run_time(
// CHECK:         cf.assert %{{.+}}, "a tensor has too many elements for a GPU, which takes under 2^31"
// CHECK-NEXT:    %[[COPY:.+]] = memref.alloc(%{{.+}}) : memref<?x8xf32>
// CHECK-NEXT:    memref.copy %arg1, %[[COPY]]
// CHECK-NEXT:    return %[[COPY]]
func.func @dynamic_is_checked_at_run_time(%weights: memref<0xi8>, %x: memref<?x8xf32>) -> memref<?x8xf32> {
  return %x : memref<?x8xf32>
}

// CHECK-LABEL: func private @kernel_is_on_the_device(
// CHECK-NEXT:    memref.copy %arg0, %arg1
func.func private @kernel_is_on_the_device(%x: memref<4xf32>, %out: memref<4xf32>) attributes {q.kernel} {
  memref.copy %x, %out : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @too_large(%weights: memref<0xi8>) -> memref<65536x32768xi8> {
  // expected-error @+1 {{a tensor has too many elements for a GPU, which takes under 2^31}}
  %0 = memref.alloc() : memref<65536x32768xi8>
  return %0 : memref<65536x32768xi8>
}
