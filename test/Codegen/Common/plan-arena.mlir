// RUN: q-opt %s --q-plan-arena --cse | FileCheck %s

func.func private @step(memref<16xf32>, memref<16xf32>)
func.func private @dynamic_step(memref<?xf32>, memref<?xf32>)

// CHECK-LABEL: func @dead_buffer_is_reused(
// CHECK:         %[[ARENA:.+]] = memref.alloc() : memref<128xi8>
// CHECK:         memref.view %[[ARENA]][%c0][]
// CHECK:         memref.view %[[ARENA]][%c64][]
// CHECK-NOT:     memref.alloc
func.func @dead_buffer_is_reused(%x: memref<16xf32>) -> memref<16xf32> {
  %a = memref.alloc() : memref<16xf32>
  call @step(%x, %a) : (memref<16xf32>, memref<16xf32>) -> ()
  %b = memref.alloc() : memref<16xf32>
  call @step(%a, %b) : (memref<16xf32>, memref<16xf32>) -> ()
  %c = memref.alloc() : memref<16xf32>
  call @step(%b, %c) : (memref<16xf32>, memref<16xf32>) -> ()
  return %c : memref<16xf32>
}

// CHECK-LABEL: func @view_keeps_buffer_alive(
// CHECK:         %[[ARENA:.+]] = memref.alloc() : memref<128xi8>
// CHECK:         memref.view %[[ARENA]][%c0][] {{.+}} to memref<4x4xf32>
// CHECK:         memref.view %[[ARENA]][%c64][] {{.+}} to memref<16xf32>
func.func @view_keeps_buffer_alive() {
  %a = memref.alloc() : memref<4x4xf32>
  %view = memref.reinterpret_cast %a to offset: [0], sizes: [16], strides: [1] : memref<4x4xf32> to memref<16xf32>
  %b = memref.alloc() : memref<16xf32>
  call @step(%view, %b) : (memref<16xf32>, memref<16xf32>) -> ()
  return
}

// CHECK-LABEL: func @results_are_kept(
// CHECK:         %[[ARENA:.+]] = memref.alloc() : memref<128xi8>
// CHECK:         %[[FIRST:.+]] = memref.view %[[ARENA]][%c0][]
// CHECK:         %[[SECOND:.+]] = memref.view %[[ARENA]][%c64][]
// CHECK:         return %[[FIRST]], %[[SECOND]]
func.func @results_are_kept(%x: memref<16xf32>) -> (memref<16xf32>, memref<16xf32>) {
  %a = memref.alloc() : memref<16xf32>
  call @step(%x, %a) : (memref<16xf32>, memref<16xf32>) -> ()
  %b = memref.alloc() : memref<16xf32>
  call @step(%x, %b) : (memref<16xf32>, memref<16xf32>) -> ()
  return %a, %b : memref<16xf32>, memref<16xf32>
}

// CHECK-LABEL: func @largest_first_and_aligned(
// CHECK:         %[[ARENA:.+]] = memref.alloc() : memref<192xi8>
// CHECK:         memref.view %[[ARENA]][%c128][] {{.+}} to memref<i8>
// CHECK:         memref.view %[[ARENA]][%c0][] {{.+}} to memref<65xi8>
func.func @largest_first_and_aligned() -> (memref<i8>, memref<65xi8>) {
  %a = memref.alloc() : memref<i8>
  %b = memref.alloc() : memref<65xi8>
  return %a, %b : memref<i8>, memref<65xi8>
}

// CHECK-LABEL: func @checks_and_sizes_come_first(
// CHECK:         %[[N:.+]] = memref.dim %arg0
// CHECK:         cf.assert
// CHECK:         %[[TWICE:.+]] = arith.addi %[[N]], %[[N]]
// CHECK:         %[[ARENA:.+]] = memref.alloc(%{{.+}}) : memref<?xi8>
// CHECK-NEXT:    memref.view %[[ARENA]][%c0][%[[N]]]
// CHECK-NEXT:    call @dynamic_step
// CHECK-NEXT:    memref.view %[[ARENA]][%{{[0-9]+}}][%[[TWICE]]]
// CHECK-NEXT:    call @dynamic_step
func.func @checks_and_sizes_come_first(%x: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %a = memref.alloc(%n) : memref<?xf32>
  call @dynamic_step(%x, %a) : (memref<?xf32>, memref<?xf32>) -> ()
  %fits = arith.cmpi sgt, %n, %c0 : index
  cf.assert %fits, "empty"
  %twice = arith.addi %n, %n : index
  %b = memref.alloc(%twice) : memref<?xf32>
  call @dynamic_step(%a, %b) : (memref<?xf32>, memref<?xf32>) -> ()
  return %b : memref<?xf32>
}

// CHECK-LABEL: func private @kernels_have_no_arena(
// CHECK-NEXT:    memref.alloc() : memref<16xf32>
func.func private @kernels_have_no_arena() -> memref<16xf32> attributes {q.kernel} {
  %a = memref.alloc() : memref<16xf32>
  return %a : memref<16xf32>
}

// Each buffer lies on the one before, so no offset is a maximum over them all.
// CHECK-LABEL: func @stacked_buffers_need_no_maximum(
// CHECK-NOT:     arith.maxsi
// CHECK:         return
func.func @stacked_buffers_need_no_maximum(%n: index) -> (memref<?xf32>, memref<?xf32>, memref<?xf32>) {
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  %c = memref.alloc(%n) : memref<?xf32>
  return %a, %b, %c : memref<?xf32>, memref<?xf32>, memref<?xf32>
}

// CHECK-LABEL: func @either_may_end_last(
// CHECK:         %[[BYTES:.+]] = arith.maxsi
// CHECK-NEXT:    memref.alloc(%[[BYTES]]) : memref<?xi8>
func.func @either_may_end_last(%x: memref<?xf32>, %m: index, %n: index) {
  %a = memref.alloc(%m) : memref<?xf32>
  call @dynamic_step(%x, %a) : (memref<?xf32>, memref<?xf32>) -> ()
  %b = memref.alloc(%n) : memref<?xf32>
  call @dynamic_step(%x, %b) : (memref<?xf32>, memref<?xf32>) -> ()
  return
}
