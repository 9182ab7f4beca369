// RUN: q-run --target=evaluator %s | FileCheck %s

func.func @main()
    -> (tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<5xf32>,
        tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>,
        tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>,
        tensor<5xi1>, tensor<5xi1>, tensor<5xf32>, tensor<1xf32>, tensor<1xf64>) {
  %x = q.constant dense<[-2.5, -0.5, 0.0, 1.5, 2.5, 0x7FC00000]> : tensor<6xf32>
  // CHECK: output_0: float32[6] = [2.5, 0.5, 0, 1.5, 2.5, nan]
  %0 = q.elementwise abs %x : (tensor<6xf32>) -> tensor<6xf32>
  // CHECK-NEXT: output_1: float32[6] = [2.5, 0.5, -0, -1.5, -2.5, nan]
  %1 = q.elementwise neg %x : (tensor<6xf32>) -> tensor<6xf32>
  // CHECK-NEXT: output_2: float32[6] = [-2, -0, 0, 2, 3, nan]
  %2 = q.elementwise ceil %x : (tensor<6xf32>) -> tensor<6xf32>
  // CHECK-NEXT: output_3: float32[6] = [-3, -1, 0, 1, 2, nan]
  %3 = q.elementwise floor %x : (tensor<6xf32>) -> tensor<6xf32>
  // CHECK-NEXT: output_4: float32[6] = [-2, -0, 0, 2, 2, nan]
  %4 = q.elementwise round %x : (tensor<6xf32>) -> tensor<6xf32>
  %y = q.constant dense<[0xFF800000, -1.0, 0.0, 2.0, 0x7F800000]> : tensor<5xf32>
  // CHECK-NEXT: output_5: float32[5] = [-1, -0.842701, 0, 0.995322, 1]
  %5 = q.elementwise erf %y : (tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_6: float32[5] = [0, 0.367879, 1, 7.38906, inf]
  %6 = q.elementwise exp %y : (tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_7: float32[5] = [nan, nan, -inf, 0.693147, inf]
  %7 = q.elementwise log %y : (tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_8: float32[5] = [0, 0.268941, 0.5, 0.880797, 1]
  %8 = q.elementwise sigmoid %y : (tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_9: float32[5] = [nan, nan, 0, 1.41421, inf]
  %9 = q.elementwise sqrt %y : (tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_10: float32[5] = [-1, -0.761594, 0, 0.964028, 1]
  %10 = q.elementwise tanh %y : (tensor<5xf32>) -> tensor<5xf32>
  %a = q.constant dense<[-2.0, 1.0, 0.0, 0x7FC00000, 4.0]> : tensor<5xf32>
  %b = q.constant dense<[3.0, 0.0, -0.0, 1.0, 0x7FC00000]> : tensor<5xf32>
  // CHECK-NEXT: output_11: float32[5] = [1, 1, 0, nan, nan]
  %11 = q.elementwise add %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_12: float32[5] = [-5, 1, 0, nan, nan]
  %12 = q.elementwise sub %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_13: float32[5] = [-6, 0, -0, nan, nan]
  %13 = q.elementwise mul %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_14: float32[5] = [-0.666667, inf, nan, nan, nan]
  %14 = q.elementwise div %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_15: float32[5] = [3, 1, 0, nan, nan]
  %15 = q.elementwise max %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_16: float32[5] = [-2, 0, -0, nan, nan]
  %16 = q.elementwise min %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_17: float32[5] = [-8, 1, 1, nan, nan]
  %17 = q.elementwise pow %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // CHECK-NEXT: output_18: bool[5] = [0, 0, 1, 0, 0]
  %18 = q.elementwise equal %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  // CHECK-NEXT: output_19: bool[5] = [1, 0, 0, 0, 0]
  %19 = q.elementwise less %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  // CHECK-NEXT: output_20: float32[5] = [-2, 0, -0, 1, nan]
  %20 = q.elementwise select %19, %a, %b
      : (tensor<5xi1>, tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  // 2^24 + 1 is a double, but no float.
  %big = q.constant dense<[16777216.0]> : tensor<1xf32>
  %one = q.constant dense<[1.0]> : tensor<1xf32>
  %next = q.elementwise add %big, %one : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  // CHECK-NEXT: output_21: float32[1] = [0]
  %21 = q.elementwise sub %next, %big : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %big64 = q.cast %big : tensor<1xf32> -> tensor<1xf64>
  %one64 = q.cast %one : tensor<1xf32> -> tensor<1xf64>
  %next64 = q.elementwise add %big64, %one64 : (tensor<1xf64>, tensor<1xf64>) -> tensor<1xf64>
  // CHECK-NEXT: output_22: float64[1] = [1]
  %22 = q.elementwise sub %next64, %big64 : (tensor<1xf64>, tensor<1xf64>) -> tensor<1xf64>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19,
      %20, %21, %22
      : tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<5xf32>,
        tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>,
        tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5xf32>,
        tensor<5xi1>, tensor<5xi1>, tensor<5xf32>, tensor<1xf32>, tensor<1xf64>
}
