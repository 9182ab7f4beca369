// RUN: q-run --target=evaluator %s | FileCheck %s

func.func @main()
    -> (tensor<3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3xf32>, tensor<i8>, tensor<2xi8>,
        tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<i8>, tensor<ui64>,
        tensor<1x1x4xf32>, tensor<1x1x4xf32>, tensor<1x1x1xf32>, tensor<1x1x2xf32>,
        tensor<1x1x2xui8>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %x = q.constant dense<[[1.0, 2.0, 6.0], [4.0, 0x7FC00000, -1.0]]> : tensor<2x3xf32>
  // CHECK: output_0: float32[3] = [5, nan, 5]
  %0 = q.reduce sum %x [0] : tensor<2x3xf32> -> tensor<3xf32>
  // CHECK-NEXT: output_1: float32[2] = [3, nan]
  %1 = q.reduce mean %x [1] : tensor<2x3xf32> -> tensor<2xf32>
  // CHECK-NEXT: output_2: float32[2] = [6, nan]
  %2 = q.reduce max %x [1] : tensor<2x3xf32> -> tensor<2xf32>
  // CHECK-NEXT: output_3: float32[3] = [1, nan, -1]
  %3 = q.reduce min %x [0] : tensor<2x3xf32> -> tensor<3xf32>
  %bytes = q.constant dense<[[100, 100], [-3, 1]]> : tensor<2x2xi8>
  // CHECK-NEXT: output_4: int8[] = [-58]
  %4 = q.reduce sum %bytes [0, 1] : tensor<2x2xi8> -> tensor<i8>
  // CHECK-NEXT: output_5: int8[2] = [100, -3]
  %5 = q.reduce min %bytes [1] : tensor<2x2xi8> -> tensor<2xi8>
  %none = q.constant dense<> : tensor<0xf32>
  // CHECK-NEXT: output_6: float32[] = [0]
  %6 = q.reduce sum %none [0] : tensor<0xf32> -> tensor<f32>
  // CHECK-NEXT: output_7: float32[] = [nan]
  %7 = q.reduce mean %none [0] : tensor<0xf32> -> tensor<f32>
  // CHECK-NEXT: output_8: float32[] = [-inf]
  %8 = q.reduce max %none [0] : tensor<0xf32> -> tensor<f32>
  // CHECK-NEXT: output_9: float32[] = [inf]
  %9 = q.reduce min %none [0] : tensor<0xf32> -> tensor<f32>
  %no_bytes = q.cast %none : tensor<0xf32> -> tensor<0xi8>
  // CHECK-NEXT: output_10: int8[] = [-128]
  %10 = q.reduce max %no_bytes [0] : tensor<0xi8> -> tensor<i8>
  %no_words = q.cast %none : tensor<0xf32> -> tensor<0xui64>
  // CHECK-NEXT: output_11: uint64[] = [18446744073709551615]
  %11 = q.reduce min %no_words [0] : tensor<0xui64> -> tensor<ui64>
  // Padding takes no part, not even in a mean's count.
  %row = q.constant dense<[[[-1.0, -2.0, -6.0]]]> : tensor<1x1x3xf32>
  // CHECK-NEXT: output_12: float32[1, 1, 4] = [-1, -1, -2, -6]
  %12 = q.pool max %row [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : tensor<1x1x3xf32> -> tensor<1x1x4xf32>
  // CHECK-NEXT: output_13: float32[1, 1, 4] = [-1, -1.5, -4, -6]
  %13 = q.pool mean %row [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : tensor<1x1x3xf32> -> tensor<1x1x4xf32>
  // CHECK-NEXT: output_14: float32[1, 1, 1] = [-7]
  %14 = q.pool sum %row [2] {strides = array<i64: 1>, dilations = array<i64: 2>, pads = array<i64: 0, 0>}
      : tensor<1x1x3xf32> -> tensor<1x1x1xf32>
  // CHECK-NEXT: output_15: float32[1, 1, 2] = [-inf, -2]
  %15 = q.pool max %row [1] {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 1, 0>}
      : tensor<1x1x3xf32> -> tensor<1x1x2xf32>
  %pixels = q.constant dense<[[[1, 200], [3, 100]]]> : tensor<1x2x2xui8>
  // CHECK-NEXT: output_16: uint8[1, 1, 2] = [1, 100]
  %16 = q.pool min %pixels [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, channels_last}
      : tensor<1x2x2xui8> -> tensor<1x1x2xui8>
  %logits = q.constant dense<[[1000.0, 1001.0], [0xFF800000, 1001.0]]> : tensor<2x2xf32>
  // CHECK-NEXT: output_17: float32[2, 2] = [0.268941, 0.731059, 0, 1]
  %17 = q.softmax %logits [1] : tensor<2x2xf32> -> tensor<2x2xf32>
  // CHECK-NEXT: output_18: float32[2, 2] = [1, 0.5, 0, 0.5]
  %18 = q.softmax %logits [0] : tensor<2x2xf32> -> tensor<2x2xf32>
  // CHECK-NEXT: output_19: float32[2, 2] = [0.155362, 0.422319, 0, 0.422319]
  %19 = q.softmax %logits [0, 1] : tensor<2x2xf32> -> tensor<2x2xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19
      : tensor<3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3xf32>, tensor<i8>, tensor<2xi8>,
        tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<i8>, tensor<ui64>,
        tensor<1x1x4xf32>, tensor<1x1x4xf32>, tensor<1x1x1xf32>, tensor<1x1x2xf32>,
        tensor<1x1x2xui8>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
