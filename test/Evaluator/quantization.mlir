// RUN: q-run --target=evaluator %s | FileCheck %s

func.func @main()
    -> (tensor<6xui8>, tensor<7xui8>, tensor<7xi8>, tensor<3xi8>, tensor<2x3xui8>, tensor<2x3xf32>,
        tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<2x3xui8>, tensor<2x3xi8>) {
  %s = q.constant dense<0.5> : tensor<f32>
  %z = q.constant dense<3> : tensor<ui8>
  %zi = q.constant dense<-3> : tensor<i8>
  %z0 = q.constant dense<0> : tensor<i8>
  %s3 = q.constant dense<[0.5, 0.25, 2.0]> : tensor<3xf32>
  %z3 = q.constant dense<[1, 2, 3]> : tensor<3xui8>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  // Ties go to even before the zero point is added.
  %ties = q.constant dense<[-1.25, -0.75, -0.25, 0.25, 0.75, 1.25]> : tensor<6xf32>
  // CHECK: output_0: uint8[6] = [1, 1, 3, 3, 5, 5]
  %0 = q.quantize %ties, %s, %z : (tensor<6xf32>, tensor<f32>, tensor<ui8>) -> tensor<6xui8>
  %far = q.constant dense<[0xFF800000, -1.0e30, -63.0, 65.5, 1.0e30, 0x7F800000, 0x7FC00000]> : tensor<7xf32>
  // CHECK-NEXT: output_1: uint8[7] = [0, 0, 0, 134, 255, 255, 0]
  %1 = q.quantize %far, %s, %z : (tensor<7xf32>, tensor<f32>, tensor<ui8>) -> tensor<7xui8>
  // CHECK-NEXT: output_2: int8[7] = [-128, -128, -128, 127, 127, 127, -128]
  %2 = q.quantize %far, %s, %zi : (tensor<7xf32>, tensor<f32>, tensor<i8>) -> tensor<7xi8>
  // Multiplying by the reciprocal would give 6, 8, 20.
  %near = q.constant dense<[1.65, 2.25, 5.85]> : tensor<3xf32>
  %scale = q.constant dense<0.3> : tensor<f32>
  // CHECK-NEXT: output_3: int8[3] = [5, 7, 19]
  %3 = q.quantize %near, %scale, %z0 : (tensor<3xf32>, tensor<f32>, tensor<i8>) -> tensor<3xi8>
  %rows = q.constant dense<[[1.0, 1.0, 4.0], [2.0, -0.25, 6.0]]> : tensor<2x3xf32>
  // CHECK-NEXT: output_4: uint8[2, 3] = [3, 6, 5, 5, 1, 6]
  %4 = q.quantize %rows, %s3, %z3 {axis = 1}
      : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<2x3xui8>
  // CHECK-NEXT: output_5: float32[2, 3] = [1, 1, 4, 2, -0.25, 6]
  %5 = q.dequantize %4, %s3, %z3 {axis = 1}
      : (tensor<2x3xui8>, tensor<3xf32>, tensor<3xui8>) -> tensor<2x3xf32>
  // Differences do not wrap in the stored type.
  %bytes = q.constant dense<[-128, 127]> : tensor<2xi8>
  %top = q.constant dense<127> : tensor<i8>
  // CHECK-NEXT: output_6: float32[2] = [-127.5, 0]
  %6 = q.dequantize %bytes, %s, %top : (tensor<2xi8>, tensor<f32>, tensor<i8>) -> tensor<2xf32>
  %unsigned = q.constant dense<[0, 255]> : tensor<2xui8>
  // CHECK-NEXT: output_7: float32[2] = [-1.5, 126]
  %7 = q.dequantize %unsigned, %s, %z : (tensor<2xui8>, tensor<f32>, tensor<ui8>) -> tensor<2xf32>
  %wide = q.constant dense<2147483647> : tensor<i32>
  %bottom = q.constant dense<-2147483648> : tensor<i32>
  // CHECK-NEXT: output_8: float32[] = [2.14748e+09]
  %8 = q.dequantize %wide, %s, %bottom : (tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<f32>
  %sums = q.constant dense<[[1, 6, 2147483647], [3, 10, -2147483648]]> : tensor<2x3xi32>
  // CHECK-NEXT: output_9: uint8[2, 3] = [3, 6, 255, 5, 8, 0]
  %9 = q.requantize %sums, %s, %z : (tensor<2x3xi32>, tensor<f32>, tensor<ui8>) -> tensor<2x3xui8>
  // CHECK-NEXT: output_10: int8[2, 3] = [1, 0, 127, 3, 0, -128]
  %10 = q.requantize %sums, %s3, %zi3 {axis = 1}
      : (tensor<2x3xi32>, tensor<3xf32>, tensor<3xi8>) -> tensor<2x3xi8>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10
      : tensor<6xui8>, tensor<7xui8>, tensor<7xi8>, tensor<3xi8>, tensor<2x3xui8>, tensor<2x3xf32>,
        tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<2x3xui8>, tensor<2x3xi8>
}
