qdialect_library(QDialectCodegenAMDGPU
  SelectInstructions.cpp
  USES QDialectSupport QDialectTarget)
