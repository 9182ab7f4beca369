// RUN: q-run --target=evaluator %s | FileCheck %s

func.func @main()
    -> (tensor<2x3xf32>, tensor<1x3xi32>, tensor<2x1x1xi32>, tensor<2x1x3xi32>, tensor<2x1xf32>,
        tensor<1x1x5xi32>, tensor<1x1x2xi32>, tensor<1x4x2xi32>, tensor<1x2x4xi32>,
        tensor<1x3x2xi32>, tensor<1x1x2x2xf32>) {
  %z = q.constant dense<3> : tensor<ui8>
  %zi3 = q.constant dense<[1, -2, 3]> : tensor<3xi8>
  %zi = q.constant dense<-3> : tensor<i8>
  %a = q.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = q.constant dense<[[1.0, 0.0, -1.0], [0.5, 1.0, 2.0]]> : tensor<2x3xf32>
  // CHECK: output_0: float32[2, 3] = [2, 2, 3, 5, 4, 5]
  %0 = q.matmul %a, %b : (tensor<2x2xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  // Less their zero points, these are [252, -3] and [[-129, 129, 0], [0, 3, -2]].
  %x = q.constant dense<[[255, 0]]> : tensor<1x2xui8>
  %w = q.constant dense<[[-128, 127, 3], [1, 1, 1]]> : tensor<2x3xi8>
  // CHECK-NEXT: output_1: int32[1, 3] = [-32508, 32499, 6]
  %1 = q.matmul %x minus %z : tensor<ui8>, %w minus %zi3 : tensor<3xi8>
      : (tensor<1x2xui8>, tensor<2x3xi8>) -> tensor<1x3xi32>
  %rows = q.constant dense<[[[1, 2]], [[3, 4]]]> : tensor<2x1x2xi8>
  %columns = q.constant dense<[[[1], [10]], [[100], [200]]]> : tensor<2x2x1xui8>
  // CHECK-NEXT: output_2: int32[2, 1, 1] = [21, 1100]
  %2 = q.matmul %rows, %columns : (tensor<2x1x2xi8>, tensor<2x2x1xui8>) -> tensor<2x1x1xi32>
  // CHECK-NEXT: output_3: int32[2, 1, 3] = [-126, 129, 5, -380, 385, 13]
  %3 = q.matmul %rows, %w : (tensor<2x1x2xi8>, tensor<2x3xi8>) -> tensor<2x1x3xi32>
  %flat = q.constant dense<> : tensor<2x0xf32>
  %thin = q.constant dense<> : tensor<0x1xf32>
  // CHECK-NEXT: output_4: float32[2, 1] = [0, 0]
  %4 = q.matmul %flat, %thin : (tensor<2x0xf32>, tensor<0x1xf32>) -> tensor<2x1xf32>
  // Padding stands for the zero point: the signal is [0, 1, 2, 3, 4, 0].
  %signal = q.constant dense<[[[4, 5, 6, 7]]]> : tensor<1x1x4xui8>
  %taps = q.constant dense<[[[1, 10]]]> : tensor<1x1x2xi8>
  // CHECK-NEXT: output_5: int32[1, 1, 5] = [10, 21, 32, 43, 4]
  %5 = q.conv %signal minus %z : tensor<ui8>, %taps {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 1>}
      : (tensor<1x1x4xui8>, tensor<1x1x2xi8>) -> tensor<1x1x5xi32>
  // CHECK-NEXT: output_6: int32[1, 1, 2] = [26, 60]
  %6 = q.conv %signal minus %z : tensor<ui8>, %taps minus %zi : tensor<i8> {strides = array<i64: 2>, dilations = array<i64: 2>, pads = array<i64: 1, 1>}
      : (tensor<1x1x4xui8>, tensor<1x1x2xi8>) -> tensor<1x1x2xi32>
  %two = q.constant dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi8>
  %four = q.constant dense<[[[1]], [[2]], [[10]], [[20]]]> : tensor<4x1x1xi8>
  // CHECK-NEXT: output_7: int32[1, 4, 2] = [1, 2, 2, 4, 30, 40, 60, 80]
  %7 = q.conv %two, %four {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2}
      : (tensor<1x2x2xi8>, tensor<4x1x1xi8>) -> tensor<1x4x2xi32>
  // CHECK-NEXT: output_8: int32[1, 2, 4] = [1, 2, 20, 40, 3, 6, 40, 80]
  %8 = q.conv %two, %four {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>, groups = 2, channels_last}
      : (tensor<1x2x2xi8>, tensor<4x1x1xi8>) -> tensor<1x2x4xi32>
  %three = q.constant dense<[[[2], [1]], [[0], [0]], [[3], [4]]]> : tensor<3x2x1xi8>
  // CHECK-NEXT: output_9: int32[1, 3, 2] = [1, 2, 8, 12, 3, 4]
  %9 = q.conv %two, %three minus %zi3 : tensor<3xi8> {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x2x2xi8>, tensor<3x2x1xi8>) -> tensor<1x3x2xi32>
  // Pads list both begins, and then both ends.
  %image = q.constant dense<[[[[1.0, 2.0], [3.0, 4.0]]]]> : tensor<1x1x2x2xf32>
  %filter = q.constant dense<[[[[1.0, 10.0], [100.0, 1000.0]]]]> : tensor<1x1x2x2xf32>
  // CHECK-NEXT: output_10: float32[1, 1, 2, 2] = [2100, 200, 4321, 402]
  %10 = q.conv %image, %filter {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 0, 1>}
      : (tensor<1x1x2x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10
      : tensor<2x3xf32>, tensor<1x3xi32>, tensor<2x1x1xi32>, tensor<2x1x3xi32>, tensor<2x1xf32>,
        tensor<1x1x5xi32>, tensor<1x1x2xi32>, tensor<1x4x2xi32>, tensor<1x2x4xi32>,
        tensor<1x3x2xi32>, tensor<1x1x2x2xf32>
}
