// RUN: q-run %s | FileCheck %s --check-prefix=F32
// RUN: q-opt %s --q-convert-floats | q-run - | FileCheck %s --check-prefix=BF16
// RUN: q-opt %s --q-convert-floats=casts | q-run - | FileCheck %s --check-prefix=BF16
// RUN: q-opt %s --q-convert-floats=to=f16 | q-run - | FileCheck %s --check-prefix=F16
// RUN: q-opt %s --q-convert-floats='to=f16 casts' | q-run - | FileCheck %s --check-prefix=F16
// RUN: q-opt %s --q-convert-floats=keep-io=false | q-run - | FileCheck %s --check-prefix=IO

// The first sum, 2049, is no 16-bit float, but with its bias it is one. The second is 2049 only
// with its bias. The last result shows a rounded weight.
// F32:  output_0: float32[1, 3] = [1, 2049, 257]
// BF16: output_0: float32[1, 3] = [1, 2048, 256]
// F16:  output_0: float32[1, 3] = [1, 2048, 257]
// IO:   output_0: bfloat16[1, 3] = [1, 2048, 256]
func.func @main(%any: tensor<1x2xf32>) -> tensor<1x3xf32> {
  %true = q.elementwise equal %any, %any : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xi1>
  %x = q.cast %true : tensor<1x2xi1> -> tensor<1x2xf32>
  %w = q.constant dense<[[2048.0, 2048.0, 257.0], [1.0, 0.0, 0.0]]> : tensor<2x3xf32>
  %b = q.constant dense<[-2048.0, 1.0, 0.0]> : tensor<3xf32>
  %0 = q.matmul %x, %w : (tensor<1x2xf32>, tensor<2x3xf32>) -> tensor<1x3xf32>
  %1 = q.broadcast %b [1] to [1, 3] : tensor<3xf32> -> tensor<1x3xf32>
  %2 = q.elementwise add %0, %1 : (tensor<1x3xf32>, tensor<1x3xf32>) -> tensor<1x3xf32>
  return %2 : tensor<1x3xf32>
}
