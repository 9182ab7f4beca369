// REQUIRES: x86
// DEFINE: %{pack} = q-opt %s --split-input-file --convert-q-to-linalg --mlir-print-local-scope \
// DEFINE:   --mlir-print-elementsattrs-with-hex-if-larger=-1 --q-cpu-pack-weights
// RUN: %{pack}=target=x86-64 | FileCheck %s --check-prefixes=CHECK,SSE
// RUN: %{pack}=target=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: %{pack}=target=alderlake | FileCheck %s --check-prefixes=CHECK,VNNI256
// RUN: %{pack}=target=cascadelake | FileCheck %s --check-prefixes=CHECK,VNNI512
// RUN: not %{pack}=target=abacus 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown target 'abacus'

// The layout is [panel, tap, step, filter, depth]. The columns (1, 3, -5) and
// (2, 4, 6) are cut into steps of two words or four bytes, and zeros fill the rest.
// CHECK-LABEL: func @constant(
// SSE:           %[[PACKED:.+]] = arith.constant dense<{{\[+}}1, 3], [2, 4], [0, 0], [0, 0]], {{\[+}}-5, 0], [6, 0], [0, 0], [0, 0]]]]]> : tensor<1x1x2x4x2xi16>
// AVX2:          %[[PACKED:.+]] = arith.constant {{.+}} : tensor<1x1x2x8x2xi16>
// VNNI256:       %[[PACKED:.+]] = arith.constant dense<{{\[+}}1, 3, -5, 0], [2, 4, 6, 0], [0, 0, 0, 0], {{.+}} : tensor<1x1x1x8x4xi8>
// VNNI512:       %[[PACKED:.+]] = arith.constant {{.+}} : tensor<1x1x1x16x4xi8>
// CHECK-NEXT:    call @product(%arg0, %[[PACKED]])
func.func @constant(%x: tensor<?x3xui8>) -> tensor<?x2xi32> {
  %w = q.constant dense<[[1, 2], [3, 4], [-5, 6]]> : tensor<3x2xi8>
  %0 = call @product(%x, %w) : (tensor<?x3xui8>, tensor<3x2xi8>) -> tensor<?x2xi32>
  return %0 : tensor<?x2xi32>
}

// CHECK-LABEL: func @at_run_time(
// CHECK-NEXT:    %[[PACKED:.+]] = call @product_pack(%arg1)
// CHECK-NEXT:    call @product(%arg0, %[[PACKED]])
func.func @at_run_time(%x: tensor<?x3xui8>, %w: tensor<3x2xi8>) -> tensor<?x2xi32> {
  %0 = call @product(%x, %w) : (tensor<?x3xui8>, tensor<3x2xi8>) -> tensor<?x2xi32>
  return %0 : tensor<?x2xi32>
}

// CHECK-LABEL: func private @product(
// SSE:           %[[W:.+]] = linalg.generic {{.+}} -> (d1 floordiv 4, 0, d0 floordiv 2, d1 mod 4, d0 mod 2)>{{.+}} {q.unpack}
// AVX2:          %[[W:.+]] = linalg.generic {{.+}} -> (d1 floordiv 8, 0, d0 floordiv 2, d1 mod 8, d0 mod 2)>{{.+}} {q.unpack}
// VNNI256:       %[[W:.+]] = linalg.generic {{.+}} -> (d1 floordiv 8, 0, d0 floordiv 4, d1 mod 8, d0 mod 4)>{{.+}} {q.unpack}
// VNNI512:       %[[W:.+]] = linalg.generic {{.+}} -> (d1 floordiv 16, 0, d0 floordiv 4, d1 mod 16, d0 mod 4)>{{.+}} {q.unpack}
// CHECK:         ins(%arg0, %[[W]] : {{.+}} {q.contraction
func.func private @product(%x: tensor<?x3xui8>, %w: tensor<3x2xi8>) -> tensor<?x2xi32> attributes {q.kernel} {
  %0 = q.matmul %x, %w : (tensor<?x3xui8>, tensor<3x2xi8>) -> tensor<?x2xi32>
  return %0 : tensor<?x2xi32>
}
// CHECK-LABEL: func private @product_pack(%arg0: tensor<3x2xi8>)
// CHECK-SAME:    {q.kernel}
// CHECK:         linalg.fill
// SSE:           arith.extsi %in : i8 to i16

// -----

// The byte instruction takes only signed weights, so these become words everywhere.
// CHECK-LABEL: func @unsigned_weights(
// CHECK:         arith.constant dense<{{\[+}}255, 1], [0, 0], {{.+}}x2xi16>
func.func @unsigned_weights(%x: tensor<1x2xui8>) -> tensor<1x1xi32> {
  %w = q.constant dense<[[255], [1]]> : tensor<2x1xui8>
  %0 = call @product(%x, %w) : (tensor<1x2xui8>, tensor<2x1xui8>) -> tensor<1x1xi32>
  return %0 : tensor<1x1xi32>
}

func.func private @product(%x: tensor<1x2xui8>, %w: tensor<2x1xui8>) -> tensor<1x1xi32> attributes {q.kernel} {
  %0 = q.matmul %x, %w : (tensor<1x2xui8>, tensor<2x1xui8>) -> tensor<1x1xi32>
  return %0 : tensor<1x1xi32>
}

// -----

// CHECK-LABEL: func @one_value_as_both_factors(
// CHECK-NEXT:    %[[PACKED:.+]] = call @square_pack(%arg0) {{.+}} -> tensor<1x1x2x{{[0-9]+}}x1xf32>
// CHECK-NEXT:    call @square(%arg0, %[[PACKED]])
func.func @one_value_as_both_factors(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = call @square(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

func.func private @square(%x: tensor<2x2xf32>) -> tensor<2x2xf32> attributes {q.kernel} {
  %0 = q.matmul %x, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: func @left_alone(
// CHECK-NEXT:    call @unknown_size(%arg0)
// CHECK-NEXT:    call @doubles(%arg1)
// CHECK-NOT:     q.unpack
func.func @left_alone(%x: tensor<?x?xf32>, %y: tensor<2x2xf64>) -> (tensor<?x?xf32>, tensor<2x2xf64>) {
  %0 = call @unknown_size(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = call @doubles(%y) : (tensor<2x2xf64>) -> tensor<2x2xf64>
  return %0, %1 : tensor<?x?xf32>, tensor<2x2xf64>
}

func.func private @unknown_size(%x: tensor<?x?xf32>) -> tensor<?x?xf32> attributes {q.kernel} {
  %0 = q.matmul %x, %x : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func private @doubles(%x: tensor<2x2xf64>) -> tensor<2x2xf64> attributes {q.kernel} {
  %0 = q.matmul %x, %x : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  return %0 : tensor<2x2xf64>
}
