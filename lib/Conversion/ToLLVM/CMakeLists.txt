qdialect_library(QDialectToLLVM
  Arithmetic.cpp
  GuardCalls.cpp
  InstrumentCalls.cpp
  KernelWork.cpp
  KernelsToLLVM.cpp
  LowerEntry.cpp
  LowerLaunches.cpp
  LowerTasks.cpp
  RuntimeBuilder.cpp
  USES QDialectIR QDialectSupport QDialectTarget)
