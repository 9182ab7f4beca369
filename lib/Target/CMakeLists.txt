qdialect_library(QDialectTarget
  Cpu.cpp)
