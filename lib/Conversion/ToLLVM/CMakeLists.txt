qdialect_library(QDialectToLLVM
  KernelsToLLVM.cpp
  LowerEntry.cpp
  LowerTasks.cpp
  RuntimeBuilder.cpp
  USES QDialectSupport QDialectTarget)
