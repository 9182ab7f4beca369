// RUN: q-opt %s --q-lower-entry --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @q_main(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: !llvm.ptr) -> !llvm.ptr
//   The unknown size comes from the input's `shape`.
// CHECK:         llvm.getelementptr %arg2[0, 1]
// CHECK:         llvm.load {{.+}} -> i64
// CHECK:         %[[FITS:.+]] = arith.cmpi
// CHECK:         cf.cond_br %[[FITS]], ^[[START:bb[0-9]+]], ^[[REFUSE:bb[0-9]+]]
// CHECK:       ^[[REFUSE]]:
// CHECK-NEXT:    %[[MESSAGE:.+]] = llvm.mlir.addressof @[[TEXT:message[_0-9]*]]
// CHECK-NEXT:    return %[[MESSAGE]]
// CHECK:       ^[[START]]:
// CHECK:         %[[ARENA:.+]] = llvm.call @qrtBeginRun(%arg0,
// CHECK:         llvm.icmp "ne" %[[ARENA]]
// CHECK:         %[[NO_MEMORY:.+]] = llvm.call @qrtEndRun(%arg0)
// CHECK-NEXT:    return %[[NO_MEMORY]]
//   The output's address is the view's, not the arena's.
// CHECK:         %[[VIEW:.+]] = memref.view
// CHECK:         %[[FIELDS:.+]] = builtin.unrealized_conversion_cast %[[VIEW]]
// CHECK:         %[[ADDRESS:.+]] = llvm.extractvalue %[[FIELDS]][1]
// CHECK:         %[[DATA:.+]] = llvm.getelementptr %arg3[0, 0]
// CHECK:         llvm.store %[[ADDRESS]], %[[DATA]]
// CHECK:         llvm.getelementptr %arg3[0, 1]
// CHECK:         llvm.store {{.+}} : i64, !llvm.ptr
// CHECK:         %[[STATUS:.+]] = llvm.call @qrtEndRun(%arg0)
// CHECK-NEXT:    return %[[STATUS]]
func.func @main(%context: !llvm.ptr, %weights: memref<0xi8>, %x: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %fits = arith.cmpi sle, %n, %c16 : index
  cf.assert %fits, "too long"
  %arena = memref.alloc() : memref<128xi8>
  %y = memref.view %arena[%c64][%n] : memref<128xi8> to memref<?xf32>
  return %y : memref<?xf32>
}

// CHECK:       func private @kernel(%arg0: memref<4xf32>)
func.func private @kernel(%x: memref<4xf32>) {
  return
}
// CHECK:       llvm.mlir.global private constant @[[TEXT]]("too long\00")

// -----

// CHECK-LABEL: func @q_check_in_loop(
// CHECK:         llvm.call @qrtBeginRun(%arg0,
// CHECK:         llvm.call @qrtAllocate(%arg0,
// CHECK:         %[[FAILURE:.+]] = llvm.call @qrtFailRun(%arg0,
// CHECK-NEXT:    return %[[FAILURE]]
// CHECK:         llvm.call @qrtFree(%arg0,
func.func @check_in_loop(%context: !llvm.ptr, %weights: memref<0xi8>) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  scf.for %i = %c1 to %c9 step %c1 {
    %buffer = memref.alloc(%i) {alignment = 64} : memref<?xf32>
    %fits = arith.cmpi eq, %i, %c1 : index
    cf.assert %fits, "too long"
    memref.dealloc %buffer : memref<?xf32>
  }
  return
}

// -----

// CHECK-LABEL: func @q_check_before_allocation(
// CHECK:         llvm.call @qrtBeginRun(%arg0,
// CHECK:         llvm.call @qrtFailRun(%arg0,
// CHECK:         llvm.call @qrtAllocate(%arg0,
func.func @check_before_allocation(%context: !llvm.ptr, %weights: memref<0xi8>, %x: memref<i1>) {
  %fits = memref.load %x[] : memref<i1>
  cf.assert %fits, "too long"
  %buffer = memref.alloc() {alignment = 64} : memref<4xf32>
  return
}

// -----

// expected-error @+1 {{expected a context, weights and buffers as arguments, buffers as results, and one arena}}
func.func @no_context(%weights: memref<0xi8>, %x: memref<4xf32>) {
  return
}

// -----

// expected-error @+1 {{expected a context, weights and buffers}}
func.func @scalar_input(%context: !llvm.ptr, %weights: memref<0xi8>, %n: index) {
  return
}

// -----

// expected-error @+1 {{and one arena}}
func.func @unplanned(%context: !llvm.ptr, %weights: memref<0xi8>) {
  %a = memref.alloc() : memref<64xi8>
  %b = memref.alloc() : memref<64xi8>
  return
}
