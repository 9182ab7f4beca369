// RUN: split-file %s %t
// DEFINE: %{select} = q-opt --split-input-file --verify-diagnostics --q-amdgpu-select-instructions
// DEFINE: %{check} = FileCheck %s --implicit-check-not=q.multiply
// RUN: %{select}=chip=gfx942 %t/mfma.mlir | %{check} --check-prefix=MFMA
// RUN: %{select}=chip=gfx1201 %t/wmma.mlir | %{check} --check-prefix=WMMA
// RUN: %{select}=chip=gfx1030 %t/lanes.mlir | %{check} --check-prefix=LANES
// RUN: %{select}=chip=gfx90a %t/invalid.mlir
// RUN: not q-opt %t/mfma.mlir --q-amdgpu-select-instructions=chip=gfx1 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown chip 'gfx1'

//--- mfma.mlir
func.func private @q.multiply.i8(vector<2xi32>, vector<2xi32>, vector<4xi32>) -> vector<4xi32>
func.func private @q.multiply.f32(vector<1xi32>, vector<1xi32>, vector<4xf32>) -> vector<4xf32>

// MFMA-LABEL: func @bytes(
// MFMA-NEXT:    %[[W:.+]] = vector.bitcast %arg0 : vector<2xi32> to vector<8xi8>
// MFMA-NEXT:    %[[X:.+]] = vector.bitcast %arg1
// MFMA-NEXT:    amdgpu.mfma %[[W]] * %[[X]] + %arg2 {blocks = 1 : i32, k = 32 : i32, m = 16 : i32, n = 16 : i32}
func.func @bytes(%w: vector<2xi32>, %x: vector<2xi32>, %sums: vector<4xi32>) -> vector<4xi32> {
  %0 = call @q.multiply.i8(%w, %x, %sums) : (vector<2xi32>, vector<2xi32>, vector<4xi32>) -> vector<4xi32>
  return %0 : vector<4xi32>
}

// MFMA-LABEL: func @lone_element_is_a_scalar(
// MFMA:         amdgpu.mfma {{.+}} k = 4 : {{.+}} : f32, f32, vector<4xf32>
func.func @lone_element_is_a_scalar(%w: vector<1xi32>, %x: vector<1xi32>, %sums: vector<4xf32>) -> vector<4xf32> {
  %0 = call @q.multiply.f32(%w, %x, %sums) : (vector<1xi32>, vector<1xi32>, vector<4xf32>) -> vector<4xf32>
  return %0 : vector<4xf32>
}

// MFMA-LABEL: func @barriers(
// MFMA-NEXT:    amdgpu.lds_barrier
// MFMA-NEXT:    memref.load %arg0
// MFMA-NEXT:    amdgpu.sched_barrier
// MFMA-NEXT:    memref.load %arg1
// MFMA-NEXT:    memref.load %arg1
func.func @barriers(%global: memref<f32>, %shared: memref<f32, #gpu.address_space<workgroup>>) {
  gpu.barrier
  %0 = memref.load %global[] : memref<f32>
  %1 = memref.load %shared[] : memref<f32, #gpu.address_space<workgroup>>
  %2 = memref.load %shared[] : memref<f32, #gpu.address_space<workgroup>>
  return
}

// MFMA-LABEL: func @other_call(
// MFMA-NEXT:    call @other_call()
func.func @other_call() {
  call @other_call() : () -> ()
  return
}

//--- wmma.mlir
func.func private @q.multiply.f16(vector<4xi32>, vector<4xi32>, vector<8xf32>) -> vector<8xf32>

// WMMA-LABEL: func @last_is_held_in_place(
// WMMA:         %[[FIRST:.+]] = amdgpu.wmma {{.+}} + %arg2 : vector<8xf16>, vector<8xf16>, vector<8xf32>
// WMMA-NOT:     llvm.inline_asm
// WMMA:         %[[LAST:.+]] = amdgpu.wmma {{.+}} + %[[FIRST]]
// WMMA-NEXT:    llvm.inline_asm has_side_effects "", "v" %[[LAST]]
func.func @last_is_held_in_place(%w: vector<4xi32>, %x: vector<4xi32>, %sums: vector<8xf32>) -> f32 {
  %0 = call @q.multiply.f16(%w, %x, %sums) : (vector<4xi32>, vector<4xi32>, vector<8xf32>) -> vector<8xf32>
  %1 = call @q.multiply.f16(%w, %x, %0) : (vector<4xi32>, vector<4xi32>, vector<8xf32>) -> vector<8xf32>
  %2 = vector.extract %1[0] : f32 from vector<8xf32>
  return %2 : f32
}

//--- lanes.mlir
func.func private @q.multiply.i8(vector<4xi32>, vector<1xi32>, vector<4xi32>) -> vector<4xi32>
func.func private @q.multiply.f32(vector<4xi32>, vector<1xi32>, vector<4xf32>) -> vector<4xf32>

// LANES-LABEL:   func @each_lane_alone(
// LANES-COUNT-4:   llvm.call_intrinsic "llvm.amdgcn.sdot4"
// LANES:           vector.fma {{.+}}, %arg3 : vector<4xf32>
func.func @each_lane_alone(%w: vector<4xi32>, %x: vector<1xi32>, %i: vector<4xi32>, %f: vector<4xf32>)
    -> (vector<4xi32>, vector<4xf32>) {
  %0 = call @q.multiply.i8(%w, %x, %i) : (vector<4xi32>, vector<1xi32>, vector<4xi32>) -> vector<4xi32>
  %1 = call @q.multiply.f32(%w, %x, %f) : (vector<4xi32>, vector<1xi32>, vector<4xf32>) -> vector<4xf32>
  return %0, %1 : vector<4xi32>, vector<4xf32>
}

//--- invalid.mlir
func.func private @q.multiply.i8(vector<2xi32>, vector<2xi32>, vector<4xi32>) -> vector<4xi32>

func.func @other_width(%x: vector<2xi32>, %sums: vector<4xi32>) {
  // expected-error @+1 {{'func.call' op was not scheduled for gfx90a}}
  %0 = call @q.multiply.i8(%x, %x, %sums) : (vector<2xi32>, vector<2xi32>, vector<4xi32>) -> vector<4xi32>
  return
}

// -----

func.func private @q.multiply.f8E5M2(vector<2xi32>, vector<2xi32>, vector<4xf32>) -> vector<4xf32>

func.func @other_type(%x: vector<2xi32>, %sums: vector<4xf32>) {
  // expected-error @+1 {{'func.call' op was not scheduled for gfx90a}}
  %0 = call @q.multiply.f8E5M2(%x, %x, %sums) : (vector<2xi32>, vector<2xi32>, vector<4xf32>) -> vector<4xf32>
  return
}
