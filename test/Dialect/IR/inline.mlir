// RUN: q-opt %s --inline | FileCheck %s

// CHECK-LABEL: func @caller(
// CHECK-NEXT:    %[[Y:.+]] = q.elementwise exp %arg0
// CHECK-NEXT:    return %[[Y]]
// CHECK-NOT:   @callee
func.func @caller(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = call @callee(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func private @callee(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.elementwise exp %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
