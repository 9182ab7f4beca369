// DEFINE: %{run} = q-run %s --input-shape=40x512

// RUN: not %{run} --target=gfx1 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: error: {{.*}}unknown chip 'gfx1'; expected one of gfx90a, gfx942,

// Nothing falls back to the CPU.
// RUN: env QDIALECT_HIP_LIBRARY=%t.missing not %{run} --target=gfx942 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-HIP --implicit-check-not=output_0
// NO-HIP: error: {{.*}}cannot load the HIP runtime: {{.+}}.missing

// RUN: not %{run} --counters --emulate 2>&1 | FileCheck %s --check-prefix=NO-COUNTERS
// RUN: not %{run} --counters --target=gfx942 2>&1 | FileCheck %s --check-prefix=NO-COUNTERS
// NO-COUNTERS: error: {{.+}} --counters needs a GPU as the target, and --emulate

// These options are read after lld has run, which would reset them.
// RUN: rm -rf %t && %{run} --target=gfx942 --emulate --verify --counters --output-dir=%t | FileCheck %s
// RUN: test -s %t/output_0.pb
// RUN: %{run} --target=gfx1201 --emulate --verify --counters | FileCheck %s
// CHECK:      verified
// CHECK:      launches: 1{{$}}
// CHECK-NEXT: matrix instructions: {{[1-9][0-9]*$}}
// CHECK-NEXT: other instructions: {{[1-9][0-9]*$}}
// CHECK-NEXT: global bytes: {{[1-9][0-9]*$}}
// CHECK-NEXT: LDS bank conflicts: 0{{$}}

func.func @main(%x: tensor<?x512xi8>) -> tensor<?x32xi32> {
  %w = q.constant dense<3> : tensor<512x32xi8>
  %0 = q.matmul %x, %w : (tensor<?x512xi8>, tensor<512x32xi8>) -> tensor<?x32xi32>
  return %0 : tensor<?x32xi32>
}
