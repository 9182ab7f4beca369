// RUN: split-file %s %t
// DEFINE: %{form} =
// DEFINE: %{check} = q-run %t/%{form}.mlir --target=evaluator | FileCheck %s \
// DEFINE:   && q-run %t/%{form}.mlir | FileCheck %s \
// DEFINE:   && q-opt %t/%{form}.mlir -o %t/text.mlir \
// DEFINE:   && q-opt %t/text.mlir --emit-bytecode -o %t/bytes.mlirbc \
// DEFINE:   && q-run %t/bytes.mlirbc --target=evaluator | FileCheck %s
// REDEFINE: %{form} = dense
// RUN: %{check}
// REDEFINE: %{form} = resource
// RUN: %{check}

// CHECK:      output_0: int2[3] = [-2, -1, 1]
// CHECK-NEXT: output_1: uint2[3] = [0, 2, 3]
// CHECK-NEXT: output_2: int4[3] = [-8, -1, 7]
// CHECK-NEXT: output_3: uint4[3] = [0, 8, 15]
// CHECK-NEXT: output_4: float4_e2m1fn[3] = [-6, 0.5, 1.5]
// CHECK-NEXT: output_5: float8_e4m3fn[3] = [-448, 0.5, 1]
// CHECK-NEXT: output_6: float8_e4m3fnuz[3] = [-240, 0.5, 1]
// CHECK-NEXT: output_7: float8_e5m2[3] = [-57344, 0.5, 1]
// CHECK-NEXT: output_8: float8_e5m2fnuz[3] = [-57344, 0.5, 1]
// CHECK-NEXT: output_9: float8_e8m0fnu[3] = [0.25, 1, 1024]
// CHECK-NEXT: output_10: float16[3] = [-65504, 0.5, 1]
// CHECK-NEXT: output_11: bfloat16[3] = [-256, 0.5, 1]

//--- dense.mlir
func.func @main()
    -> (tensor<3xi2>, tensor<3xui2>, tensor<3xi4>, tensor<3xui4>, tensor<3xf4E2M1FN>, tensor<3xf8E4M3FN>,
        tensor<3xf8E4M3FNUZ>, tensor<3xf8E5M2>, tensor<3xf8E5M2FNUZ>, tensor<3xf8E8M0FNU>, tensor<3xf16>,
        tensor<3xbf16>) {
  %0 = q.constant dense<[-2, -1, 1]> : tensor<3xi2>
  %1 = q.constant dense<[0, 2, 3]> : tensor<3xui2>
  %2 = q.constant dense<[-8, -1, 7]> : tensor<3xi4>
  %3 = q.constant dense<[0, 8, 15]> : tensor<3xui4>
  %4 = q.constant dense<[-6.0, 0.5, 1.5]> : tensor<3xf4E2M1FN>
  %5 = q.constant dense<[-448.0, 0.5, 1.0]> : tensor<3xf8E4M3FN>
  %6 = q.constant dense<[-240.0, 0.5, 1.0]> : tensor<3xf8E4M3FNUZ>
  %7 = q.constant dense<[-57344.0, 0.5, 1.0]> : tensor<3xf8E5M2>
  %8 = q.constant dense<[-57344.0, 0.5, 1.0]> : tensor<3xf8E5M2FNUZ>
  %9 = q.constant dense<[0.25, 1.0, 1024.0]> : tensor<3xf8E8M0FNU>
  %10 = q.constant dense<[-65504.0, 0.5, 1.0]> : tensor<3xf16>
  %11 = q.constant dense<[-256.0, 0.5, 1.0]> : tensor<3xbf16>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11
      : tensor<3xi2>, tensor<3xui2>, tensor<3xi4>, tensor<3xui4>, tensor<3xf4E2M1FN>, tensor<3xf8E4M3FN>,
        tensor<3xf8E4M3FNUZ>, tensor<3xf8E5M2>, tensor<3xf8E5M2FNUZ>, tensor<3xf8E8M0FNU>, tensor<3xf16>,
        tensor<3xbf16>
}

//--- resource.mlir
func.func @main()
    -> (tensor<3xi2>, tensor<3xui2>, tensor<3xi4>, tensor<3xui4>, tensor<3xf4E2M1FN>, tensor<3xf8E4M3FN>,
        tensor<3xf8E4M3FNUZ>, tensor<3xf8E5M2>, tensor<3xf8E5M2FNUZ>, tensor<3xf8E8M0FNU>, tensor<3xf16>,
        tensor<3xbf16>) {
  %0 = q.constant dense_resource<int2> : tensor<3xi2>
  %1 = q.constant dense_resource<uint2> : tensor<3xui2>
  %2 = q.constant dense_resource<int4> : tensor<3xi4>
  %3 = q.constant dense_resource<uint4> : tensor<3xui4>
  %4 = q.constant dense_resource<float4_e2m1fn> : tensor<3xf4E2M1FN>
  %5 = q.constant dense_resource<float8_e4m3fn> : tensor<3xf8E4M3FN>
  %6 = q.constant dense_resource<float8_e4m3fnuz> : tensor<3xf8E4M3FNUZ>
  %7 = q.constant dense_resource<float8_e5m2> : tensor<3xf8E5M2>
  %8 = q.constant dense_resource<float8_e5m2fnuz> : tensor<3xf8E5M2FNUZ>
  %9 = q.constant dense_resource<float8_e8m0fnu> : tensor<3xf8E8M0FNU>
  %10 = q.constant dense_resource<float16> : tensor<3xf16>
  %11 = q.constant dense_resource<bfloat16> : tensor<3xbf16>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11
      : tensor<3xi2>, tensor<3xui2>, tensor<3xi4>, tensor<3xui4>, tensor<3xf4E2M1FN>, tensor<3xf8E4M3FN>,
        tensor<3xf8E4M3FNUZ>, tensor<3xf8E5M2>, tensor<3xf8E5M2FNUZ>, tensor<3xf8E8M0FNU>, tensor<3xf16>,
        tensor<3xbf16>
}

{-# dialect_resources: {builtin: {
  int2: "0x02000000FEFF01",
  uint2: "0x02000000000203",
  int4: "0x02000000F8FF07",
  uint4: "0x0200000000080F",
  float4_e2m1fn: "0x020000000F0103",
  float8_e4m3fn: "0x02000000FE3038",
  float8_e4m3fnuz: "0x02000000FF3840",
  float8_e5m2: "0x02000000FB383C",
  float8_e5m2fnuz: "0x02000000FF3C40",
  float8_e8m0fnu: "0x020000007D7F89",
  float16: "0x02000000FFFB0038003C",
  bfloat16: "0x0200000080C3003F803F"
}} #-}
