// RUN: q-opt %s --q-widen-sums | FileCheck %s -DHALF=f32 -DBRAIN=f32 -DBYTE=f32
// RUN: q-opt %s --q-widen-sums=keep=bf16 | FileCheck %s -DHALF=f32 -DBRAIN=bf16 -DBYTE=bf16
// RUN: q-opt %s --q-widen-sums=keep=f16,f8E5M2 | FileCheck %s -DHALF=f16 -DBRAIN=f32 -DBYTE=f8E5M2

// Only contractions are kept, and bf16 cannot hold f16.
// CHECK: q.matmul {{.+}} : (tensor<?x?x[[HALF]]>, tensor<?x?x[[HALF]]>)
// CHECK: q.matmul {{.+}} : (tensor<2x2x[[BRAIN]]>, tensor<2x2x[[BRAIN]]>)
// CHECK: q.conv {{.+}} : (tensor<2x2x2x[[BYTE]]>, tensor<2x2x2x[[BYTE]]>)
// CHECK: q.reduce sum {{.+}} : tensor<?x?xf32>
func.func @main(%h: tensor<?x?xf16>, %b: tensor<2x2xbf16>, %e: tensor<2x2x2xf8E5M2>)
    -> (tensor<?x?xf32>, tensor<2x2xf32>, tensor<2x2x1xf32>, tensor<?xf16>) {
  %0 = q.matmul %h, %h : (tensor<?x?xf16>, tensor<?x?xf16>) -> tensor<?x?xf32>
  %1 = q.matmul %b, %b : (tensor<2x2xbf16>, tensor<2x2xbf16>) -> tensor<2x2xf32>
  %2 = q.conv %e, %e {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<2x2x2xf8E5M2>, tensor<2x2x2xf8E5M2>) -> tensor<2x2x1xf32>
  %3 = q.reduce sum %h [1] : tensor<?x?xf16> -> tensor<?xf16>
  return %0, %1, %2, %3 : tensor<?x?xf32>, tensor<2x2xf32>, tensor<2x2x1xf32>, tensor<?xf16>
}
