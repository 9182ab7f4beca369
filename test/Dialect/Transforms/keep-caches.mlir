// RUN: q-opt %s --split-input-file --verify-diagnostics --q-keep-caches \
// RUN:   --canonicalize --cse --canonicalize | FileCheck %s

// CHECK-LABEL: func @concat
// CHECK-SAME:    %[[PAST:[^:]+]]: tensor<?x?x4xf32> {q.axis_names = ["batch", "", "depth"], q.cache,
// CHECK-SAME:    %[[NEW:[^:]+]]: tensor<?x?x4xf32>
// CHECK-SAME:    %[[START:[^:]+]]: tensor<i64> {q.name = "cache_length"}
// CHECK-SAME:    tensor<i64> {q.name = "new_cache_length"}
// CHECK:         %[[LENGTH:.+]] = q.to_size %[[START]], 0
// CHECK-DAG:     %[[CAPACITY:.+]] = q.dim %[[PAST]], 1
// CHECK-DAG:     %[[COUNT:.+]] = q.dim %[[NEW]], 1
// CHECK-DAG:     %[[TOTAL:.+]] = arith.addi %[[LENGTH]], %[[COUNT]]
// CHECK:         %[[FITS:.+]] = arith.cmpi sle, %[[TOTAL]], %[[CAPACITY]]
// CHECK:         cf.assert %[[FITS]], "the cache has no room for the new entries of 'past_key_values.0.key'"
// CHECK:         %[[BUFFER:.+]] = q.update %[[PAST]], %[[NEW]], %[[START]] {axis = 1
// CHECK:         %[[USED:.+]] = q.slice %[[BUFFER]] [0, 0, 0] [%{{.+}}, %[[TOTAL]], 4]
// CHECK:         %[[READ:.+]] = q.elementwise exp %[[USED]]
// CHECK:         %[[POSITIONS:.+]] = q.iota [%[[LENGTH]]]
// CHECK:         q.from_sizes [%[[TOTAL]]]
// CHECK:         return %[[READ]], %[[BUFFER]], %[[POSITIONS]], %
func.func @concat(
    %past: tensor<?x?x?xf32> {q.name = "past_key_values.0.key", q.axis_names = ["batch", "past", "depth"]},
    %new: tensor<?x?x4xf32>)
    -> (tensor<?x?x4xf32>, tensor<?x?x4xf32> {q.name = "present.0.key"}, tensor<?xi64>) {
  %present = q.concat %past, %new {axis = 1} : (tensor<?x?x?xf32>, tensor<?x?x4xf32>) -> tensor<?x?x4xf32>
  %read = q.elementwise exp %present : (tensor<?x?x4xf32>) -> tensor<?x?x4xf32>
  %length = q.dim %past, 1 : tensor<?x?x?xf32>
  %positions = q.iota [%length] : tensor<?xi64>
  return %read, %present, %positions : tensor<?x?x4xf32>, tensor<?x?x4xf32>, tensor<?xi64>
}

// CHECK-LABEL: func @pad_and_update
// CHECK-SAME:    %[[PAST:[^:]+]]: tensor<2x?xf32> {q.cache,
// CHECK-SAME:    %[[NEW:[^:]+]]: tensor<2x1xf32>, %[[START:[^:]+]]: tensor<2xi64>
// CHECK:         %[[LENGTH:.+]] = q.to_size
// CHECK:         %[[OLD:.+]] = q.slice %[[PAST]] [0, 0] [2, %[[LENGTH]]]
// CHECK-NOT:     q.pad
// CHECK:         %[[BUFFER:.+]] = q.update %[[PAST]], %[[NEW]], %[[START]]
// CHECK:         return %[[BUFFER]], %[[OLD]], %
func.func @pad_and_update(%past: tensor<2x?xf32> {q.name = "past_key"}, %new: tensor<2x1xf32>, %start: tensor<2xi64>)
    -> (tensor<2x?xf32> {q.name = "present_key"}, tensor<2x?xf32>) {
  %zero = q.constant dense<0.0> : tensor<f32>
  %room = q.pad %past, %zero low [0, 0] high [0, 1] : tensor<2x?xf32> -> tensor<2x?xf32>
  %present = q.update %room, %new, %start {axis = 1} : (tensor<2x?xf32>, tensor<2x1xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return %present, %past : tensor<2x?xf32>, tensor<2x?xf32>
}

// CHECK-LABEL: func @update
// CHECK-SAME:    %[[PAST:[^:]+]]: tensor<2x8xf32> {q.cache,
// CHECK-NOT:     q.slice
// CHECK:         %[[BUFFER:.+]] = q.update %[[PAST]]
// CHECK-NOT:     q.slice
// CHECK:         return %[[BUFFER]], %
func.func @update(%past: tensor<2x8xf32> {q.name = "past"}, %new: tensor<2x1xf32>, %start: tensor<2xi64>)
    -> (tensor<2x8xf32> {q.name = "present"}) {
  %present = q.update %past, %new, %start {axis = 1} : (tensor<2x8xf32>, tensor<2x1xf32>, tensor<2xi64>) -> tensor<2x8xf32>
  return %present : tensor<2x8xf32>
}

// CHECK-LABEL: func @open_depth
// CHECK-SAME:    %[[PAST:[^:]+]]: tensor<?x4xf32> {q.cache,
// CHECK:         q.update %[[PAST]]
func.func @open_depth(%past: tensor<?x?xf32> {q.name = "past"}, %new: tensor<1x4xf32>) -> (tensor<?x4xf32> {q.name = "present"}) {
  %length = q.dim %past, 0 : tensor<?x?xf32>
  %known = q.reshape %past [%length, 4] : tensor<?x?xf32> -> tensor<?x4xf32>
  %present = q.concat %known, %new {axis = 0} : (tensor<?x4xf32>, tensor<1x4xf32>) -> tensor<?x4xf32>
  return %present : tensor<?x4xf32>
}

// CHECK-LABEL: func @reshaped_to_itself
// CHECK:         %[[USED:.+]] = q.slice
// CHECK-NEXT:    q.elementwise exp %[[USED]]
func.func @reshaped_to_itself(%past: tensor<?x?xf32> {q.name = "past"}, %new: tensor<?x?xf32>)
    -> (tensor<?x?xf32> {q.name = "present"}, tensor<?x?xf32>) {
  %batch = q.dim %new, 0 : tensor<?x?xf32>
  %before = q.dim %past, 1 : tensor<?x?xf32>
  %count = q.dim %new, 1 : tensor<?x?xf32>
  %total = arith.addi %before, %count : index
  %present = q.concat %past, %new {axis = 1} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %same = q.reshape %present [%batch, %total] : tensor<?x?xf32> -> tensor<?x?xf32>
  %read = q.elementwise exp %same : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %present, %read : tensor<?x?xf32>, tensor<?x?xf32>
}

// -----

func.func @reshapes(%past: tensor<?x2xf32> {q.name = "past"}, %new: tensor<1x4xf32>, %rows: index) -> (tensor<?x4xf32> {q.name = "present"}) {
  %wider = q.reshape %past [%rows, 4] : tensor<?x2xf32> -> tensor<?x4xf32>
  // expected-error @+1 {{cannot keep 'past': expected its output to be it}}
  %present = q.concat %wider, %new {axis = 0} : (tensor<?x4xf32>, tensor<1x4xf32>) -> tensor<?x4xf32>
  return %present : tensor<?x4xf32>
}

// -----

func.func @prepends(%past: tensor<?xf32> {q.name = "past"}, %new: tensor<1xf32>) -> (tensor<?xf32> {q.name = "present"}) {
  // expected-error @+1 {{cannot keep 'past': expected its output to be it, with entries appended or replaced}}
  %present = q.concat %new, %past {axis = 0} : (tensor<1xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %present : tensor<?xf32>
}

// -----

func.func @pads_with_ones(%past: tensor<?xf32> {q.name = "past"}, %new: tensor<1xf32>, %start: tensor<i64>)
    -> (tensor<?xf32> {q.name = "present"}) {
  %one = q.constant dense<1.0> : tensor<f32>
  %room = q.pad %past, %one low [0] high [2] : tensor<?xf32> -> tensor<?xf32>
  // expected-error @+1 {{cannot keep 'past': expected its output to be it}}
  %present = q.update %room, %new, %start {axis = 0} : (tensor<?xf32>, tensor<1xf32>, tensor<i64>) -> tensor<?xf32>
  return %present : tensor<?xf32>
}

// -----

func.func @static_length(%past: tensor<3xf32> {q.name = "past"}, %new: tensor<1xf32>) -> (tensor<4xf32> {q.name = "present"}) {
  // expected-error @+1 {{cannot keep 'past': expected a dynamic length on axis 0, got 3}}
  %present = q.concat %past, %new {axis = 0} : (tensor<3xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %present : tensor<4xf32>
}

// -----

// expected-error @+1 {{found no caches}}
func.func @other_names(%old: tensor<?xf32> {q.name = "old"}) -> (tensor<?xf32> {q.name = "present"}) {
  return %old : tensor<?xf32>
}
