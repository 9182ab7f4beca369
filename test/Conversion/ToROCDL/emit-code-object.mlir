// RUN: split-file %s %t
// RUN: q-opt %t/kernel.mlir --q-emit-code-object -o %t/binary.mlir
// RUN: FileCheck %s --input-file=%t/binary.mlir --implicit-check-not=gpu.module
// RUN: q-translate --extract-code-object %t/binary.mlir | llvm-readelf --file-header --dyn-syms - \
// RUN:   | FileCheck %s --check-prefix=ELF
// RUN: not q-translate --extract-code-object %t/kernel.mlir 2>&1 | FileCheck %s --check-prefix=NO-BINARY
// RUN: q-opt %t/invalid.mlir --q-emit-code-object --split-input-file --verify-diagnostics

// lld would reset the options, which are read again to print the result.
// RUN: q-opt %t/kernel.mlir --q-emit-code-object --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK:     gpu.binary @kernels [#gpu.object<#rocdl.target<chip = "gfx942">, bin = "\7FELF
// ELF:       Type: DYN
// ELF:       Flags: {{.+}}gfx942
// ELF:       nothing.kd
// NO-BINARY: error: {{.+}} expected one gpu.binary, from --q-emit-code-object
// GENERIC:   "gpu.binary"()

//--- kernel.mlir
gpu.module @kernels [#rocdl.target<chip = "gfx942">] {
  llvm.func @nothing() attributes {rocdl.kernel} {
    llvm.return
  }
}

//--- invalid.mlir
// expected-error @+1 {{'gpu.module' op expected a ROCDL target}}
gpu.module @no_target {
}

// -----

// expected-error-re @+1 {{cannot link the kernels: {{.*}}undefined symbol: __ocml_sin_f32}}
gpu.module @needs_a_library [#rocdl.target<chip = "gfx942">] {
  llvm.func @__ocml_sin_f32(f32) -> f32
  llvm.func @sine(%x: f32) attributes {rocdl.kernel} {
    %0 = llvm.call @__ocml_sin_f32(%x) : (f32) -> f32
    llvm.return
  }
}
