name: qdialect
channels: [conda-forge, nodefaults]
dependencies:
  - mlir 21.1.*
  - llvmdev 21.1.*
  - llvm-tools 21.1.*
  - lld 21.1.*
  - clangxx 21.1.*
  - clang-tools 21.1.*
  - compiler-rt 21.1.*
  # Headers for the runtime that AArch64 models carry.
  - sysroot_linux-aarch64 2.34.*
  - libstdcxx-devel_linux-aarch64
  - patchelf
  - libonnx 1.22.*
  - libprotobuf
  - zlib
  - zstd
  - libxml2-devel
  - cmake
  - ninja
  - ccache
  - lit
  - python 3.11.*
  - onnx 1.22.*
  - gtest
  - pip
