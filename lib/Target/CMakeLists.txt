qdialect_library(QDialectTarget
  Cpu.cpp
  Gpu.cpp
  Optimizer.cpp)
