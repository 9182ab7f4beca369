// RUN: q-opt %s --q-lower-tasks --q-guard-calls | FileCheck %s

// CHECK-LABEL: func private @fill(
// CHECK:         llvm.call @qLaunchGuarded(
func.func private @fill(%in: memref<3xi8>, %n: index, %out: memref<?xf32>) attributes {q.kernel} {
  %one = arith.constant 1.0 : f32
  scf.forall (%i) in (%n) {
    memref.store %one, %out[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func @copies_each_buffer(
// CHECK:         scf.for
// CHECK:           %[[IN:.+]] = llvm.call @qGuard(
// CHECK:           %[[OUT:.+]] = llvm.call @qGuard(
// CHECK:           call @fill(%arg0, %{{[0-9]+}}, %arg2, %{{[0-9]+}})
// CHECK-DAG:       llvm.call @qFreeGuarded(%[[IN]],
// CHECK-DAG:       llvm.call @qFreeGuarded(%[[OUT]],
// CHECK:         }
// CHECK-NEXT:    call @fill(%arg0, %arg1, %arg2, %arg3)
func.func @copies_each_buffer(%in: memref<3xi8>, %n: index, %out: memref<?xf32>) {
  call @fill(%in, %n, %out) : (memref<3xi8>, index, memref<?xf32>) -> ()
  return
}

func.func private @update(memref<3xi8>, memref<3xi8>) attributes {q.kernel}

// CHECK-LABEL: func @updated_buffer_has_one_copy(
// CHECK:         llvm.call @qGuard(
// CHECK-NOT:     llvm.call @qGuard(
// CHECK:         call @update(%arg0, %[[COPY:[0-9]+]], %[[COPY]])
func.func @updated_buffer_has_one_copy(%cache: memref<3xi8>) {
  call @update(%cache, %cache) : (memref<3xi8>, memref<3xi8>) -> ()
  return
}

// CHECK-LABEL: func @calls_no_kernel(
// CHECK-NEXT:    call @updated_buffer_has_one_copy(%arg0, %arg1)
func.func @calls_no_kernel(%cache: memref<3xi8>) {
  call @updated_buffer_has_one_copy(%cache) : (memref<3xi8>) -> ()
  return
}
