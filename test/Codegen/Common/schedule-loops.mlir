// RUN: q-opt %s --convert-q-to-linalg --q-bufferize-calls --q-schedule-loops --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=tensor --implicit-check-not=memref.copy \
// RUN:       --implicit-check-not=scf.forall --implicit-check-not=vector

// CHECK-LABEL: func private @pointwise(
// CHECK:         scf.for %[[I:.+]] = %c0 to %dim{{.*}} step %c1
// CHECK:           scf.for %[[J:.+]] = %c0 to %c3 step %c1
// CHECK:             %[[X:.+]] = memref.load %arg0[%[[I]], %[[J]]]
// CHECK:             arith.negf %[[X]] : f32
// CHECK:         memref.store %{{.+}}, %arg1[
func.func private @pointwise(%x: tensor<?x3xf32>) -> tensor<?x3xf32> attributes {q.kernel} {
  %0 = q.elementwise neg %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func private @strided_copy(
// CHECK:         %[[PART:.+]] = memref.subview %arg0[1] [3] [2]
// CHECK:         scf.for %[[I:.+]] = %c0 to %c3
// CHECK:           %[[X:.+]] = memref.load %[[PART]][%[[I]]]
// CHECK:           memref.store %[[X]], %arg1[%[[I]]]
func.func private @strided_copy(%x: tensor<8xf32>) -> tensor<3xf32> attributes {q.kernel} {
  %0 = q.slice %x [1] [3] [2] : tensor<8xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func private @already_scheduled(
// CHECK-NEXT:    return
func.func private @already_scheduled() {
  return
}
