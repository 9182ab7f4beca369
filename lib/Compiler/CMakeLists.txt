qdialect_library(QDialectCompiler
  Cache.cpp
  Emulation.cpp
  Executable.cpp
  Footprint.cpp
  GpuEmulator.cpp
  Model.cpp
  NativeCode.cpp
  Pipelines.cpp
  Registration.cpp
  Report.cpp
  Resources.cpp
  Session.cpp
  Signature.cpp
  USES QDialectCodegenAMDGPU QDialectCodegenCPU QDialectCodegenGPU QDialectExport QDialectImport
       QDialectRuntime QDialectToLinalg QDialectToLLVM QDialectToROCDL QDialectTransforms)
target_include_directories(QDialectCompiler PUBLIC ${PROJECT_SOURCE_DIR}/emulator/include)
