qdialect_library(QDialectCompiler
  Emulation.cpp
  Executable.cpp
  GpuEmulator.cpp
  Model.cpp
  NativeCode.cpp
  Pipelines.cpp
  Registration.cpp
  Report.cpp
  Signature.cpp
  USES QDialectCodegenAMDGPU QDialectCodegenCPU QDialectCodegenGPU QDialectExport QDialectImport
       QDialectRuntime QDialectToLinalg QDialectToLLVM QDialectToROCDL QDialectTransforms)
target_include_directories(QDialectCompiler PUBLIC ${PROJECT_SOURCE_DIR}/emulator/include)
