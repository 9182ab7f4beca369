// DEFINE: %{chip} = gfx1100
// DEFINE: %{convert} = q-opt %s --pass-pipeline='builtin.module(gpu.module(convert-q-kernels-to-rocdl{chip=%{chip}}))'
// RUN: %{convert} | FileCheck %s --implicit-check-not=__ocml --implicit-check-not=unrealized
// REDEFINE: %{chip} = gfx1
// RUN: not %{convert} 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown chip 'gfx1'

// CHECK: gpu.module @kernels [#rocdl.target<{{.*}}chip = "gfx1100"
gpu.module @kernels {
  // CHECK-LABEL: llvm.func @bare_pointers_and_short_indices(%arg0: !llvm.ptr, %arg1: i32)
  // CHECK-SAME:    rocdl.kernel
  // CHECK:         rocdl.workitem.id.x
  // CHECK:         llvm.cond_br
  gpu.func @bare_pointers_and_short_indices(%out: memref<1xf32>, %n: index) kernel {
    %all = memref.reinterpret_cast %out to offset: [0], sizes: [%n], strides: [1] : memref<1xf32> to memref<?xf32>
    %i = gpu.thread_id x
    %one = arith.constant 1.0 : f32
    %is_inside = arith.cmpi ult, %i, %n : index
    scf.if %is_inside {
      memref.store %one, %all[%i] : memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: llvm.func @large_indices_saturate(
  // CHECK:         llvm.mlir.constant(2147483647 : index) : i32
  gpu.func @large_indices_saturate(%out: memref<1xf32>, %x: f32, %n: index) kernel {
    %far = arith.constant 4294967296 : index
    %i = arith.minsi %n, %far : index
    memref.store %x, %out[%i] : memref<1xf32>
    gpu.return
  }

  // CHECK-LABEL: llvm.func @intrinsics(
  // CHECK:         llvm.{{.*}}ceil
  // CHECK:         llvm.{{.*}}floor
  // CHECK:         llvm.{{.*}}log
  // CHECK:         llvm.{{.*}}sqrt
  gpu.func @intrinsics(%x: f32, %out: memref<f32>) kernel {
    %0 = math.ceil %x : f32
    %1 = math.floor %0 : f32
    %2 = math.log %1 : f32
    %3 = math.sqrt %2 : f32
    memref.store %3, %out[] : memref<f32>
    gpu.return
  }

  // The back end has none of these.
  // CHECK-LABEL: llvm.func @series(
  // CHECK-NOT:     llvm.{{(intr.)?(exp|log|tanh|pow)}}
  // CHECK:         llvm.fptrunc {{.+}} : vector<2xf64> to vector<2xf32>
  gpu.func @series(%x: f64, %y: vector<2xf32>, %out: memref<f64>, %powers: memref<vector<2xf32>>) kernel {
    %0 = math.exp %x : f64
    %1 = math.log %0 : f64
    %2 = math.tanh %1 : f64
    %3 = math.erf %2 : f64
    memref.store %3, %out[] : memref<f64>
    %4 = math.powf %y, %y : vector<2xf32>
    memref.store %4, %powers[] : memref<vector<2xf32>>
    gpu.return
  }
}
