// RUN: q-run --target=evaluator %s | FileCheck %s

func.func @main()
    -> (tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>,
        tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi1>, tensor<5xi1>, tensor<5xi8>,
        tensor<5xi1>, tensor<5xi1>, tensor<3xui64>, tensor<3xui64>, tensor<3xui64>, tensor<3xi1>,
        tensor<3xui64>, tensor<i64>) {
  %a = q.constant dense<[-128, 127, -7, 7, 5]> : tensor<5xi8>
  %b = q.constant dense<[-1, 127, 2, -2, 0]> : tensor<5xi8>
  // CHECK: output_0: int8[5] = [-128, 127, 7, 7, 5]
  %0 = q.elementwise abs %a : (tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_1: int8[5] = [-128, -127, 7, -7, -5]
  %1 = q.elementwise neg %a : (tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_2: int8[5] = [127, -2, -5, 5, 5]
  %2 = q.elementwise add %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_3: int8[5] = [-127, 0, -9, 9, 5]
  %3 = q.elementwise sub %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_4: int8[5] = [-128, 1, -14, -14, 0]
  %4 = q.elementwise mul %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_5: int8[5] = [-128, 1, -3, -3, 0]
  %5 = q.elementwise div %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_6: int8[5] = [-1, 127, 2, 7, 5]
  %6 = q.elementwise max %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_7: int8[5] = [-128, 127, -7, -2, 0]
  %7 = q.elementwise min %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_8: int8[5] = [127, 0, -5, -7, 5]
  %8 = q.elementwise xor %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_9: bool[5] = [0, 1, 0, 0, 0]
  %9 = q.elementwise equal %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi1>
  // CHECK-NEXT: output_10: bool[5] = [1, 0, 1, 0, 0]
  %10 = q.elementwise less %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi1>
  // CHECK-NEXT: output_11: int8[5] = [-1, 127, 2, 7, 5]
  %11 = q.elementwise select %10, %b, %a
      : (tensor<5xi1>, tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  // CHECK-NEXT: output_12: bool[5] = [1, 1, 1, 0, 0]
  %12 = q.elementwise xor %9, %10 : (tensor<5xi1>, tensor<5xi1>) -> tensor<5xi1>
  // CHECK-NEXT: output_13: bool[5] = [1, 0, 1, 0, 0]
  %13 = q.elementwise less %9, %10 : (tensor<5xi1>, tensor<5xi1>) -> tensor<5xi1>
  %u = q.constant dense<[18446744073709551615, 1, 9]> : tensor<3xui64>
  %v = q.constant dense<[2, 18446744073709551615, 0]> : tensor<3xui64>
  // CHECK-NEXT: output_14: uint64[3] = [18446744073709551615, 1, 9]
  %14 = q.elementwise abs %u : (tensor<3xui64>) -> tensor<3xui64>
  // CHECK-NEXT: output_15: uint64[3] = [1, 0, 9]
  %15 = q.elementwise add %u, %v : (tensor<3xui64>, tensor<3xui64>) -> tensor<3xui64>
  // CHECK-NEXT: output_16: uint64[3] = [9223372036854775807, 0, 0]
  %16 = q.elementwise div %u, %v : (tensor<3xui64>, tensor<3xui64>) -> tensor<3xui64>
  // CHECK-NEXT: output_17: bool[3] = [0, 1, 0]
  %17 = q.elementwise less %u, %v : (tensor<3xui64>, tensor<3xui64>) -> tensor<3xi1>
  // CHECK-NEXT: output_18: uint64[3] = [2, 1, 0]
  %18 = q.elementwise min %u, %v : (tensor<3xui64>, tensor<3xui64>) -> tensor<3xui64>
  %lowest = q.constant dense<-9223372036854775808> : tensor<i64>
  %minus_one = q.constant dense<-1> : tensor<i64>
  // CHECK-NEXT: output_19: int64[] = [-9223372036854775808]
  %19 = q.elementwise div %lowest, %minus_one : (tensor<i64>, tensor<i64>) -> tensor<i64>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19
      : tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>,
        tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi1>, tensor<5xi1>, tensor<5xi8>,
        tensor<5xi1>, tensor<5xi1>, tensor<3xui64>, tensor<3xui64>, tensor<3xui64>, tensor<3xi1>,
        tensor<3xui64>, tensor<i64>
}
