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
