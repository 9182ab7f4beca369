// RUN: q-opt %s --q-keep-caches='inputs=b outputs=longer_b' | FileCheck %s
// RUN: not q-opt %s --q-keep-caches='inputs=c outputs=longer_b' 2>&1 | FileCheck %s --check-prefix=INPUT
// RUN: not q-opt %s --q-keep-caches='inputs=b outputs=c' 2>&1 | FileCheck %s --check-prefix=OUTPUT
// RUN: not q-opt %s --q-keep-caches='inputs=a,b outputs=c' 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not q-opt %s --q-keep-caches='inputs=b,b outputs=longer_b,longer_b' 2>&1 | FileCheck %s --check-prefix=TWICE

// INPUT: error: the model has no input 'c'
// OUTPUT: error: the model has no output 'c'
// COUNT: error: expected an output for each of 2 inputs, got 1
// TWICE: error: cannot keep 'b': it is a cache already

// CHECK: func @main(%[[A:[^:]+]]: tensor<?xf32> {q.name = "a"}, %[[B:[^:]+]]: tensor<?xf32> {q.cache, q.name = "b"}
// CHECK:   %[[NEW:.+]] = q.concat %[[A]], %[[A]]
// CHECK:   q.update %[[B]], %[[NEW]]
func.func @main(%a: tensor<?xf32> {q.name = "a"}, %b: tensor<?xf32> {q.name = "b"}) -> (tensor<?xf32> {q.name = "longer_b"}) {
  %longer = q.concat %b, %a, %a {axis = 0} : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %longer : tensor<?xf32>
}
