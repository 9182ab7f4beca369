// RUN: q-opt %s --q-lower-tasks --split-input-file --verify-diagnostics | FileCheck %s

// The closure holds the buffer, and the constant is copied instead.
// CHECK-LABEL: func private @fill_task(%arg0: !llvm.ptr, %arg1: index, %arg2: !llvm.ptr)
// CHECK-DAG:     %[[ONE:.+]] = arith.constant 1.0
// CHECK-DAG:     llvm.getelementptr %arg0[0, 0]
// CHECK:         memref.store %[[ONE]], %{{.+}}[%arg1]
// CHECK-LABEL: func private @fill(%arg0: !llvm.ptr, %arg1: memref<?xf32>, %arg2: index)
// CHECK:         %[[CLOSURE:.+]] = llvm.alloca {{.+}} x !llvm.struct<(struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK:         constant @fill_task
// CHECK:         %[[COUNT:.+]] = builtin.unrealized_conversion_cast %arg2
// CHECK:         llvm.call @qrtLaunch(%arg0, %{{.+}}, %[[CLOSURE]], %[[COUNT]],
// CHECK-NOT:     scf.forall
func.func private @fill(%out: memref<?xf32>, %n: index) attributes {q.kernel} {
  %one = arith.constant 1.0 : f32
  scf.forall (%i) in (%n) {
    memref.store %one, %out[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func @passes_context_on(%arg0: !llvm.ptr,
// CHECK-NEXT:    call @fill(%arg0, %arg1, %arg2)
func.func @passes_context_on(%out: memref<?xf32>, %n: index) {
  call @fill(%out, %n) : (memref<?xf32>, index) -> ()
  return
}

// -----

// 12 bytes and 80 bytes, each rounded up to a multiple of 64.
// CHECK-LABEL: func private @scratch_task(
// CHECK-NOT:     memref.alloc
// CHECK:         %[[OFFSET:.+]] = builtin.unrealized_conversion_cast %c64
// CHECK:         llvm.getelementptr %arg2[%[[OFFSET]]]
// CHECK-NOT:     memref.dealloc
// CHECK-LABEL: func private @scratch(
// CHECK:         %[[BYTES:.+]] = builtin.unrealized_conversion_cast %c192
// CHECK:         llvm.call @qrtLaunch({{.+}}, %[[BYTES]])
func.func private @scratch() attributes {q.kernel} {
  scf.forall (%i) in (4) {
    %a = memref.alloc() : memref<3xf32>
    %b = memref.alloc() : memref<20xi32>
    memref.dealloc %a : memref<3xf32>
  }
  return
}

// -----

// CHECK-LABEL: func private @size_leaves_loop(
// CHECK:         arith.muli %arg1, %arg1
// CHECK:         llvm.call @qrtLaunch
func.func private @size_leaves_loop(%n: index) attributes {q.kernel} {
  scf.forall (%i) in (4) {
    %size = arith.muli %n, %n : index
    %a = memref.alloc(%size) : memref<?xi8>
  }
  return
}

// -----

// CHECK-LABEL: func private @allocating_kernel(
// CHECK-NOT:     memref.alloc
// CHECK:         llvm.call @qrtLaunch
func.func private @allocating_kernel() attributes {q.kernel} {
  %a = memref.alloc() : memref<3xf32>
  return
}

// CHECK-LABEL: func private @allocates_beside_a_loop(
// CHECK-NOT:     memref.alloc
// CHECK:         arith.muli
// CHECK-COUNT-2: llvm.call @qrtLaunch
func.func private @allocates_beside_a_loop(%n: index, %x: i8) attributes {q.kernel} {
  %a = memref.alloc() : memref<4xi8>
  %count = arith.muli %n, %n : index
  memref.store %x, %a[%count] : memref<4xi8>
  scf.forall (%i) in (%count) {
  }
  return
}

// CHECK-LABEL: func @caller_keeps_its_arena(
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    return
func.func @caller_keeps_its_arena() {
  %a = memref.alloc() : memref<64xi8>
  return
}

// -----

// CHECK-LABEL: func @any_element_has_its_size(
// CHECK:         %[[BYTES:.+]] = arith.constant 448 : index
// CHECK:         llvm.call @qrtLaunch(
func.func @any_element_has_its_size() {
  scf.forall (%i) in (4) {
    %a = memref.alloc() : memref<16xindex>
    %b = memref.alloc() : memref<64xi1>
    %c = memref.alloc() : memref<16xvector<4xf32>>
  }
  return
}

// -----

func.func @strided() {
  scf.forall (%i) in (4) {
    // expected-error @+1 {{expected a row-major buffer of numbers}}
    %a = memref.alloc() : memref<4xf32, strided<[2]>>
  }
  return
}

// -----

func.func @varying_size() {
  scf.forall (%i) in (4) {
    // expected-error @+1 {{has a size that varies between tasks}}
    %a = memref.alloc(%i) : memref<?xi8>
  }
  return
}

// -----

func.func @two_loops() {
  // expected-error @+1 {{expected one normalized loop over buffers}}
  scf.forall (%i, %j) in (4, 4) {
  }
  return
}

// -----

func.func @stepped_loop() {
  // expected-error @+1 {{expected one normalized loop over buffers}}
  scf.forall (%i) = (0) to (8) step (2) {
  }
  return
}

// -----

// CHECK-LABEL: func @counts_threads(
// CHECK-NEXT:    %[[THREADS:.+]] = llvm.call @qrtCountThreads(%arg0)
// CHECK-NEXT:    arith.index_cast %[[THREADS]]
func.func @counts_threads() -> index {
  %0 = builtin.unrealized_conversion_cast to index {q.thread_count}
  return %0 : index
}
