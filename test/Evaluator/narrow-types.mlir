// RUN: q-run --target=evaluator %s | FileCheck %s

// The corners on which other implementations disagree.
func.func @main()
    -> (tensor<4xf8E4M3FN>, tensor<4xf8E4M3FN>, tensor<4xf8E4M3FNUZ>, tensor<4xf4E2M1FN>, tensor<4xf8E8M0FNU>,
        tensor<4xf8E8M0FNU>, tensor<4xi4>, tensor<bf16>, tensor<i16>, tensor<f16>) {
  // Overflow is judged after rounding.
  %x = q.constant dense<[464.0, 465.0, 0xFF800000, -0.0]> : tensor<4xf32>
  // CHECK: output_0: float8_e4m3fn[4] = [448, nan, nan, -0]
  %0 = q.cast %x : tensor<4xf32> -> tensor<4xf8E4M3FN>
  // CHECK-NEXT: output_1: float8_e4m3fn[4] = [448, 448, -448, -0]
  %1 = q.cast %x saturate : tensor<4xf32> -> tensor<4xf8E4M3FN>
  // CHECK-NEXT: output_2: float8_e4m3fnuz[4] = [240, 240, -240, 0]
  %2 = q.cast %x saturate : tensor<4xf32> -> tensor<4xf8E4M3FNUZ>

  %y = q.constant dense<[1.5, 2.7, -9.0, 0x7FC00000]> : tensor<4xf32>
  // CHECK-NEXT: output_3: float4_e2m1fn[4] = [1.5, 3, -6, -0]
  %3 = q.cast %y : tensor<4xf32> -> tensor<4xf4E2M1FN>
  // CHECK-NEXT: output_4: float8_e8m0fnu[4] = [2, 2, 8, nan]
  %4 = q.cast %y round nearest : tensor<4xf32> -> tensor<4xf8E8M0FNU>
  // CHECK-NEXT: output_5: float8_e8m0fnu[4] = [2, 4, 16, nan]
  %5 = q.cast %y saturate round up : tensor<4xf32> -> tensor<4xf8E8M0FNU>
  // CHECK-NEXT: output_6: int4[4] = [1, 2, 7, 0]
  %6 = q.cast %y : tensor<4xf32> -> tensor<4xi4>

  // Through f32 this would become the tie 257, and then 256.
  %double = q.constant dense<257.000000001> : tensor<f64>
  // CHECK-NEXT: output_7: bfloat16[] = [258]
  %7 = q.cast %double : tensor<f64> -> tensor<bf16>

  // A quotient is an f16, where f32 would give 20475. A product is an f32, since 65535 is no f16.
  %half = q.constant dense<2047.0> : tensor<f16>
  %tenth = q.constant dense<0.1> : tensor<f16>
  %zero = q.constant dense<0> : tensor<i16>
  // CHECK-NEXT: output_8: int16[] = [20480]
  %8 = q.quantize %half, %tenth, %zero : (tensor<f16>, tensor<f16>, tensor<i16>) -> tensor<i16>
  %highest = q.constant dense<65535> : tensor<ui16>
  %lowest = q.constant dense<0> : tensor<ui16>
  // CHECK-NEXT: output_9: float16[] = [6552]
  %9 = q.dequantize %highest, %tenth, %lowest : (tensor<ui16>, tensor<f16>, tensor<ui16>) -> tensor<f16>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9
      : tensor<4xf8E4M3FN>, tensor<4xf8E4M3FN>, tensor<4xf8E4M3FNUZ>, tensor<4xf4E2M1FN>, tensor<4xf8E8M0FNU>,
        tensor<4xf8E8M0FNU>, tensor<4xi4>, tensor<bf16>, tensor<i16>, tensor<f16>
}
