// REQUIRES: x86
// DEFINE: %{target} =
// DEFINE: %{compile} = q-opt %s --q-to-llvm=target=%{target} | q-translate --mlir-to-llvmir \
// DEFINE:   | opt -O2 --disable-loop-unrolling | llc -o %t.s
// LLVM's library routines for floats have names like __truncsfhf2.
// DEFINE: %{check} = FileCheck %s --input-file=%t.s '--implicit-check-not={{call.*__}}'

// REDEFINE: %{target} = x86-64
// RUN: %{compile}
// RUN: %{check} --check-prefix=CHECK --implicit-check-not=cvtph2ps --implicit-check-not=cvtps2ph

// REDEFINE: %{target} = x86-64-v3
// RUN: %{compile}
// RUN: %{check} --check-prefixes=CHECK,F16C

// Each kernel has an instruction that works on all lanes.
func.func @main(
    %f32: tensor<?xf32>, %f16: tensor<?xf16>, %bf16: tensor<?xbf16>, %f8e4m3fn: tensor<?xf8E4M3FN>,
    %f8e5m2: tensor<?xf8E5M2>, %f64: tensor<?xf64>, %f8e8m0fnu: tensor<?xf8E8M0FNU>)
    -> (tensor<?xf16>, tensor<?xf32>, tensor<?xbf16>, tensor<?xf32>, tensor<?xf8E4M3FN>, tensor<?xf16>,
        tensor<?xf8E5M2FNUZ>, tensor<?xbf16>, tensor<?xf16>, tensor<?xf4E2M1FN>, tensor<?xf8E8M0FNU>,
        tensor<?xf32>, tensor<?xi4>) {
  // CHECK-LABEL: {{^}}cast_0_task:
  // F16C-DAG:      vcvtps2ph {{.*}}%ymm
  // CHECK-DAG:     {{pcmp(gt|eq)[bwd]|cmp(un)?ordps}}
  %0 = q.cast %f32 : tensor<?xf32> -> tensor<?xf16>
  // CHECK-LABEL: {{^}}cast_1_task:
  // F16C-DAG:      vcvtph2ps {{.*}}%ymm
  // CHECK-DAG:     {{pcmp(gt|eq)[bwd]|cmp(un)?ordps}}
  %1 = q.cast %f16 : tensor<?xf16> -> tensor<?xf32>
  // CHECK-LABEL: {{^}}cast_2_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %2 = q.cast %f32 : tensor<?xf32> -> tensor<?xbf16>
  // CHECK-LABEL: {{^}}cast_3_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %3 = q.cast %bf16 : tensor<?xbf16> -> tensor<?xf32>
  // CHECK-LABEL: {{^}}cast_4_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %4 = q.cast %f32 saturate : tensor<?xf32> -> tensor<?xf8E4M3FN>
  // CHECK-LABEL: {{^}}cast_5_task:
  // F16C-DAG:      vcvtps2ph {{.*}}%ymm
  // CHECK-DAG:     {{pcmp(gt|eq)[bwd]|cmp(un)?ordps}}
  %5 = q.cast %f8e4m3fn : tensor<?xf8E4M3FN> -> tensor<?xf16>
  // CHECK-LABEL: {{^}}cast_6_task:
  // F16C-DAG:      vcvtph2ps {{.*}}%ymm
  // CHECK-DAG:     {{pcmp(gt|eq)[bwd]|cmp(un)?ordps}}
  %6 = q.cast %f16 : tensor<?xf16> -> tensor<?xf8E5M2FNUZ>
  // CHECK-LABEL: {{^}}cast_7_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %7 = q.cast %f8e5m2 : tensor<?xf8E5M2> -> tensor<?xbf16>
  // CHECK-LABEL: {{^}}cast_8_task:
  // F16C-DAG:      vcvtps2ph {{.*}}%ymm
  // CHECK-DAG:     {{pcmp(gt|eq)[bwd]|cmp(un)?ordps}}
  %8 = q.cast %f64 : tensor<?xf64> -> tensor<?xf16>
  // CHECK-LABEL: {{^}}cast_9_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %9 = q.cast %bf16 : tensor<?xbf16> -> tensor<?xf4E2M1FN>
  // CHECK-LABEL: {{^}}cast_10_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %10 = q.cast %f32 round up : tensor<?xf32> -> tensor<?xf8E8M0FNU>
  // CHECK-LABEL: {{^}}cast_11_task:
  // CHECK:         {{pcmp(gt|eq)[bwd]}}
  %11 = q.cast %f8e8m0fnu : tensor<?xf8E8M0FNU> -> tensor<?xf32>
  // CHECK-LABEL: {{^}}cast_12_task:
  // CHECK:         cvttps2dq
  %12 = q.cast %f32 : tensor<?xf32> -> tensor<?xi4>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12
      : tensor<?xf16>, tensor<?xf32>, tensor<?xbf16>, tensor<?xf32>, tensor<?xf8E4M3FN>, tensor<?xf16>,
        tensor<?xf8E5M2FNUZ>, tensor<?xbf16>, tensor<?xf16>, tensor<?xf4E2M1FN>, tensor<?xf8E8M0FNU>,
        tensor<?xf32>, tensor<?xi4>
}
