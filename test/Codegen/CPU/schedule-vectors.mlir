// REQUIRES: x86
// DEFINE: %{schedule} = q-opt %s --convert-q-to-linalg --q-bufferize-calls --q-cpu-schedule-vectors
// RUN: %{schedule}=target=x86-64-v3 | FileCheck %s
// RUN: %{schedule}=target=cascadelake | FileCheck %s --check-prefix=WIDE
// RUN: not %{schedule}=target=abacus 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown target 'abacus'

// Rows of 4 are too short for a vector, but nothing here needs an index.
// CHECK-LABEL: func private @flat(
// CHECK:         scf.forall
// CHECK-NOT:     memref.alloc
// CHECK:         %[[X:.+]] = vector.load {{.+}} : memref<256xf32>, vector<16xf32>
// CHECK-NEXT:    %[[NEGATED:.+]] = arith.negf %[[X]]
// CHECK-NEXT:    %[[SUM:.+]] = arith.addf %[[NEGATED]], %[[X]]
// CHECK-NEXT:    vector.store %[[SUM]]
// CHECK-NOT:     {{linalg|arith.negf}}
// WIDE-LABEL:  func private @flat(
// WIDE:          arith.negf {{.+}} : vector<32xf32>
func.func private @flat(%x: tensor<64x4xf32>) -> tensor<64x4xf32> attributes {q.kernel} {
  %0 = q.elementwise neg %x : (tensor<64x4xf32>) -> tensor<64x4xf32>
  %1 = q.elementwise add %0, %x : (tensor<64x4xf32>, tensor<64x4xf32>) -> tensor<64x4xf32>
  return %1 : tensor<64x4xf32>
}

// CHECK-LABEL: func private @known_remainder(
// CHECK:         arith.negf {{.+}} : vector<16xf32>
// CHECK:         arith.negf {{.+}} : vector<5xf32>
func.func private @known_remainder(%x: tensor<37xf32>) -> tensor<37xf32> attributes {q.kernel} {
  %0 = q.elementwise neg %x : (tensor<37xf32>) -> tensor<37xf32>
  return %0 : tensor<37xf32>
}

// CHECK-LABEL: func private @unknown_remainder(
// CHECK:         arith.negf {{.+}} : vector<16xf32>
// CHECK:         scf.for {{.+}} step %c1 {
// CHECK:           arith.negf {{.+}} : f32
func.func private @unknown_remainder(%x: tensor<?xf32>) -> tensor<?xf32> attributes {q.kernel} {
  %0 = q.elementwise neg %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func private @along_last_axis(
// CHECK:         %[[ROW:.+]] = vector.load %arg0[{{.+}} vector<16xf32>
// CHECK:         vector.store %[[ROW]]
func.func private @along_last_axis(%x: tensor<32xf32>, %n: index) -> tensor<?x32xf32> attributes {q.kernel} {
  %0 = q.broadcast %x [1] to [%n, 32] : tensor<32xf32> -> tensor<?x32xf32>
  return %0 : tensor<?x32xf32>
}

// The input is contiguous along the result's first axis, and is read 49 times as much.
// CHECK-LABEL: func private @along_other_axis(
// CHECK:         scf.for {{.+}} to %c49 {{.+}} -> (vector<16xf32>)
// CHECK:           vector.load {{.+}} vector<16xf32>
// CHECK-COUNT-16: memref.store
func.func private @along_other_axis(%x: tensor<49x8x32xf32>) -> tensor<32x8xf32> attributes {q.kernel} {
  %0 = q.reduce sum %x [0] : tensor<49x8x32xf32> -> tensor<8x32xf32>
  %1 = q.transpose %0 [1, 0] : tensor<8x32xf32> -> tensor<32x8xf32>
  return %1 : tensor<32x8xf32>
}

// CHECK-LABEL: func private @concat_writes_each_part(
// CHECK:         scf.forall
// CHECK:           vector.load %arg0[{{.+}} vector<16xf32>
// CHECK:           vector.store {{.+}}, %arg2[
// CHECK:         scf.forall
// CHECK:           vector.load %arg1[{{.+}} vector<3xf32>
// CHECK:           vector.store {{.+}}, %arg2[
// CHECK-NOT:     tensor.concat
func.func private @concat_writes_each_part(%x: tensor<32xf32>, %y: tensor<3xf32>) -> tensor<35xf32> attributes {q.kernel} {
  %0 = q.concat %x, %y {axis = 0} : (tensor<32xf32>, tensor<3xf32>) -> tensor<35xf32>
  return %0 : tensor<35xf32>
}

// CHECK-LABEL: func private @inner_concat_is_left(
// CHECK-NOT:     scf.forall
// CHECK:         tensor.concat
func.func private @inner_concat_is_left(%x: tensor<4xf32>) -> tensor<8xf32> attributes {q.kernel} {
  %0 = q.concat %x, %x {axis = 0} : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %1 = q.elementwise neg %0 : (tensor<8xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: func private @list_of_sizes(
// CHECK-NOT:     tensor.from_elements
// CHECK:         scf.forall
// CHECK-NOT:     tensor.from_elements
func.func private @list_of_sizes(%m: index, %n: index) -> tensor<2xi64> attributes {q.kernel} {
  %0 = q.from_sizes [%m, %n] : tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: func private @empty(
// CHECK-NEXT:    return
func.func private @empty(%x: tensor<0x4xf32>) -> tensor<0x4xf32> attributes {q.kernel} {
  %0 = q.elementwise neg %x : (tensor<0x4xf32>) -> tensor<0x4xf32>
  return %0 : tensor<0x4xf32>
}

// CHECK-LABEL:    func private @transposes_blocks(
// CHECK:            %[[BLOCK:.+]] = memref.alloca() {{.+}} memref<64xf32>
// CHECK:            %[[COLUMN:.+]] = vector.load {{.+}} vector<16xf32>
// CHECK:            vector.store %[[COLUMN]], %[[BLOCK]]
// CHECK-COUNT-4:    vector.interleave
// CHECK-COUNT-4:    vector.store {{.+}} vector<4xf32>
func.func private @transposes_blocks(%x: tensor<?x50x70xf32>) -> tensor<?x70x50xf32> attributes {q.kernel} {
  %0 = q.transpose %x [0, 2, 1] : tensor<?x50x70xf32> -> tensor<?x70x50xf32>
  return %0 : tensor<?x70x50xf32>
}
