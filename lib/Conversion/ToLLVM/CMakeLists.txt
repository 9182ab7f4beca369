qdialect_library(QDialectToLLVM
  Arithmetic.cpp
  KernelsToLLVM.cpp
  LowerEntry.cpp
  LowerLaunches.cpp
  LowerTasks.cpp
  RuntimeBuilder.cpp
  USES QDialectSupport QDialectTarget)
