qdialect_library(QDialectCompiler
  Cache.cpp
  Compile.cpp
  CompileCache.cpp
  CompileKey.cpp
  Emulation.cpp
  Executable.cpp
  ExecutablePool.cpp
  Footprint.cpp
  GpuEmulator.cpp
  GuardPages.cpp
  LinkedCode.cpp
  LoadedLibrary.cpp
  MachineCode.cpp
  Metadata.cpp
  Model.cpp
  NativeCode.cpp
  Pipelines.cpp
  Registration.cpp
  Report.cpp
  Resources.cpp
  Session.cpp
  Signature.cpp
  StoredCode.cpp
  USES QDialectCodegenAMDGPU QDialectCodegenCPU QDialectCodegenGPU QDialectExport QDialectImport
       QDialectRuntime QDialectToLinalg QDialectToLLVM QDialectToROCDL QDialectTransforms)
target_include_directories(QDialectCompiler PUBLIC ${PROJECT_SOURCE_DIR}/emulator/include)
# The compile cache knows a build by it, and would otherwise read the whole program.
target_link_options(QDialectCompiler INTERFACE LINKER:--build-id)
