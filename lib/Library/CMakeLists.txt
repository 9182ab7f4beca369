include(EmbedRuntime.cmake)
qdialect_embed_runtime(embedded)

qdialect_library(QDialectLibrary
  CpuFeatures.cpp
  Header.cpp
  Library.cpp
  ModelTable.cpp
  Object.cpp
  SharedLibrary.cpp
  Stages.cpp
  ${embedded}
  USES QDialectCompiler)
target_compile_definitions(QDialectLibrary PRIVATE QDIALECT_COMPILER_VERSION="${PROJECT_VERSION}")
