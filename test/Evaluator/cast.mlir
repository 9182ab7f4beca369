// RUN: q-run --target=evaluator %s | FileCheck %s

func.func @main()
    -> (tensor<6xi32>, tensor<6xui32>, tensor<6xi64>, tensor<6xui64>, tensor<6xi16>, tensor<6xui8>,
        tensor<6xi1>, tensor<5xi8>, tensor<5xui64>, tensor<5xi1>, tensor<5xf32>, tensor<6xi32>,
        tensor<5xi32>, tensor<2xf32>) {
  %x = q.constant dense<[-1.9, -0.0, 300.7, 1.0e30, 0xFF800000, 0x7FC00000]> : tensor<6xf32>
  // CHECK: output_0: int32[6] = [-1, 0, 300, 2147483647, -2147483648, 0]
  %0 = q.cast %x : tensor<6xf32> -> tensor<6xi32>
  // CHECK-NEXT: output_1: uint32[6] = [0, 0, 300, 4294967295, 0, 0]
  %1 = q.cast %x : tensor<6xf32> -> tensor<6xui32>
  // CHECK-NEXT: output_2: int64[6] = [-1, 0, 300, 9223372036854775807, -9223372036854775808, 0]
  %2 = q.cast %x : tensor<6xf32> -> tensor<6xi64>
  // CHECK-NEXT: output_3: uint64[6] = [0, 0, 300, 18446744073709551615, 0, 0]
  %3 = q.cast %x : tensor<6xf32> -> tensor<6xui64>
  // Narrow targets keep the low bits of the i32 result.
  // CHECK-NEXT: output_4: int16[6] = [-1, 0, 300, -1, 0, 0]
  %4 = q.cast %x : tensor<6xf32> -> tensor<6xi16>
  // CHECK-NEXT: output_5: uint8[6] = [255, 0, 44, 255, 0, 0]
  %5 = q.cast %x : tensor<6xf32> -> tensor<6xui8>
  // CHECK-NEXT: output_6: bool[6] = [1, 0, 1, 1, 1, 1]
  %6 = q.cast %x : tensor<6xf32> -> tensor<6xi1>
  %i = q.constant dense<[-1, 0, 256, 16777217, 16777219]> : tensor<5xi32>
  // CHECK-NEXT: output_7: int8[5] = [-1, 0, 0, 1, 3]
  %7 = q.cast %i : tensor<5xi32> -> tensor<5xi8>
  // CHECK-NEXT: output_8: uint64[5] = [18446744073709551615, 0, 256, 16777217, 16777219]
  %8 = q.cast %i : tensor<5xi32> -> tensor<5xui64>
  // CHECK-NEXT: output_9: bool[5] = [1, 0, 1, 1, 1]
  %9 = q.cast %i : tensor<5xi32> -> tensor<5xi1>
  // CHECK-NEXT: output_10: float32[5] = [1, 0, 1, 1, 1]
  %10 = q.cast %9 : tensor<5xi1> -> tensor<5xf32>
  // CHECK-NEXT: output_11: int32[6] = [255, 0, 44, 255, 0, 0]
  %11 = q.cast %5 : tensor<6xui8> -> tensor<6xi32>
  // Ties go to the even float.
  %rounded = q.cast %i : tensor<5xi32> -> tensor<5xf32>
  // CHECK-NEXT: output_12: int32[5] = [-1, 0, 256, 16777216, 16777220]
  %12 = q.cast %rounded : tensor<5xf32> -> tensor<5xi32>
  %double = q.constant dense<[1.0e300, -1.0e-300]> : tensor<2xf64>
  // CHECK-NEXT: output_13: float32[2] = [inf, -0]
  %13 = q.cast %double : tensor<2xf64> -> tensor<2xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13
      : tensor<6xi32>, tensor<6xui32>, tensor<6xi64>, tensor<6xui64>, tensor<6xi16>, tensor<6xui8>,
        tensor<6xi1>, tensor<5xi8>, tensor<5xui64>, tensor<5xi1>, tensor<5xf32>, tensor<6xi32>,
        tensor<5xi32>, tensor<2xf32>
}
