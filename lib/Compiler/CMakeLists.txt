qdialect_library(QDialectCompiler
  Emulation.cpp
  Executable.cpp
  Model.cpp
  NativeCode.cpp
  Pipelines.cpp
  Registration.cpp
  Report.cpp
  Signature.cpp
  USES QDialectCodegenCPU QDialectExport QDialectImport QDialectRuntime QDialectToLinalg
       QDialectToLLVM QDialectTransforms)
