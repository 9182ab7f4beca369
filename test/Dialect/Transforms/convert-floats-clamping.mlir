// RUN: q-opt %s --q-convert-floats=to=f16 --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @too_large(
// CHECK:         q.constant dense<[-6.550400e+04, 6.550400e+04, 1.000000e+00]> : tensor<3xf16>
func.func @too_large(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-warning @+1 {{clamping a constant to the range of 'f16'}}
  %c = q.constant dense<[-1.0e9, 65520.0, 1.0]> : tensor<3xf32>
  %0 = q.elementwise add %x, %c : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @infinite_or_rounded_down(
// CHECK:         q.constant dense<[0xFC00, 6.550400e+04]> : tensor<2xf16>
func.func @infinite_or_rounded_down(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c = q.constant dense<[0xFF800000, 65519.0]> : tensor<2xf32>
  %0 = q.elementwise add %x, %c : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @repeated(
// CHECK:         %[[C:.+]] = q.constant dense<-6.550400e+04> : tensor<f16>
// CHECK:         q.broadcast %[[C]]
func.func @repeated(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  // expected-warning @+1 {{clamping a constant to the range of 'f16'}}
  %c = q.constant dense<-1.0e9> : tensor<f32>
  %0 = q.broadcast %c [] to [%n] : tensor<f32> -> tensor<?xf32>
  %1 = q.elementwise mul %x, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
