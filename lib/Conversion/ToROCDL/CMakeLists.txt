qdialect_library(QDialectToROCDL
  EmitCodeObject.cpp
  KernelsToROCDL.cpp
  Linker.cpp
  Transcendentals.cpp
  USES QDialectToLLVM)
target_link_libraries(QDialectToROCDL PRIVATE lldELF)
