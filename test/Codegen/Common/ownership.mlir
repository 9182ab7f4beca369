// RUN: q-opt %s --q-outline-kernels --convert-q-to-linalg --q-bufferize-calls --q-plan-arena --cse \
// RUN:   | FileCheck %s

// CHECK-LABEL: func @cache_is_updated_in_place(
// CHECK-NOT:     call @copy
// CHECK:         call @update_0(%arg0, %arg1, %arg2, %arg0)
// CHECK-NEXT:    return %arg0
func.func @cache_is_updated_in_place(%x: tensor<?xf32> {q.cache}, %v: tensor<2xf32>, %at: tensor<i64>) -> tensor<?xf32> {
  %0 = q.update %x, %v, %at {axis = 0} : (tensor<?xf32>, tensor<2xf32>, tensor<i64>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @input_is_copied(
// CHECK:         call @copy(%arg0, %[[COPY:.+]]) :
// CHECK-NEXT:    call @update_0(%[[COPY]], %arg1, %arg2, %[[COPY]])
func.func @input_is_copied(%x: tensor<?xf32>, %v: tensor<2xf32>, %at: tensor<i64>) -> tensor<?xf32> {
  %0 = q.update %x, %v, %at {axis = 0} : (tensor<?xf32>, tensor<2xf32>, tensor<i64>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @only_last_reader_takes_over(
// CHECK:         call @elementwise_1(%arg0, %[[OWN:.+]]) :
// CHECK:         call @copy(%[[OWN]], %[[COPY:.+]]) :
// CHECK-NEXT:    call @update_0(%[[COPY]], %arg1, %arg2, %[[COPY]])
// CHECK-NEXT:    call @update_0(%[[OWN]], %arg1, %arg3, %[[OWN]])
func.func @only_last_reader_takes_over(%x: tensor<?xf32>, %v: tensor<2xf32>, %i: tensor<i64>, %j: tensor<i64>)
    -> (tensor<?xf32>, tensor<?xf32>) {
  %own = q.elementwise neg %x : (tensor<?xf32>) -> tensor<?xf32>
  %0 = q.update %own, %v, %i {axis = 0} : (tensor<?xf32>, tensor<2xf32>, tensor<i64>) -> tensor<?xf32>
  %1 = q.update %own, %v, %j {axis = 0} : (tensor<?xf32>, tensor<2xf32>, tensor<i64>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func @loop_frees_its_state(
// CHECK:         call @copy(%arg0, %[[FIRST:.+]]) :
// CHECK:         scf.for {{.+}} iter_args(%[[STATE:.+]] = %[[FIRST]])
// CHECK:           %[[NEXT:.+]] = memref.alloc(%{{.+}}) {alignment = 64 : i64}
// CHECK-NEXT:      call @elementwise_1(%[[STATE]], %[[NEXT]])
// CHECK-NEXT:      memref.dealloc %[[STATE]]
// CHECK-NEXT:      scf.yield %[[NEXT]]
// CHECK-NOT:     memref.dealloc
// CHECK:         return
func.func @loop_frees_its_state(%x: tensor<?xf32>, %first: index, %end: index, %step: index) -> tensor<?xf32> {
  %0 = scf.for %i = %first to %end step %step iter_args(%state = %x) -> tensor<?xf32> {
    %next = q.elementwise neg %state : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// The next iteration reads it again, though nothing after the loop does.
// CHECK-LABEL: func @loop_copies_what_is_outside(
// CHECK:         call @elementwise_1(%arg0, %[[OUTSIDE:.+]]) :
// CHECK:         scf.for
// CHECK:           call @copy(%[[OUTSIDE]], %[[COPY:.+]]) :
// CHECK-NEXT:      call @update_0(%[[COPY]],
func.func @loop_copies_what_is_outside(%x: tensor<?xf32>, %v: tensor<2xf32>, %at: tensor<i64>,
    %first: index, %end: index, %step: index) -> tensor<?xf32> {
  %outside = q.elementwise neg %x : (tensor<?xf32>) -> tensor<?xf32>
  %0 = scf.for %i = %first to %end step %step iter_args(%state = %x) -> tensor<?xf32> {
    %next = q.update %outside, %v, %at {axis = 0} : (tensor<?xf32>, tensor<2xf32>, tensor<i64>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @branch_copies_what_it_borrows(
// CHECK:         scf.if
// CHECK:           call @copy(%arg1, %[[THEN:.+]]) :
// CHECK-NEXT:      scf.yield %[[THEN]]
// CHECK:           call @copy(%arg2, %[[ELSE:.+]]) :
// CHECK-NEXT:      scf.yield %[[ELSE]]
func.func @branch_copies_what_it_borrows(%c: i1, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.select %c, %x, %y : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @computed_size_is_beside_the_arena(
// CHECK:         %[[COUNT:.+]] = memref.view
// CHECK:         memref.load %[[COUNT]][]
// CHECK:         %[[LIST:.+]] = memref.alloc(%{{.+}}) {alignment = 64 : i64}
// CHECK:         call @sort_{{.}}(%[[LIST]],
// CHECK-NEXT:    memref.dealloc %[[LIST]]
func.func @computed_size_is_beside_the_arena(%x: tensor<i64>) -> tensor<?xi64> {
  %count = q.elementwise abs %x : (tensor<i64>) -> tensor<i64>
  %n = q.to_size %count, 0 : tensor<i64>
  %list = q.iota [%n] : tensor<?xi64>
  %0 = q.sort %list [%n] : tensor<?xi64> -> tensor<?xi64>
  return %0 : tensor<?xi64>
}
