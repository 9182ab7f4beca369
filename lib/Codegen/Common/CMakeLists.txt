qdialect_library(QDialectCodegenCommon
  Attention.cpp
  BufferizeCalls.cpp
  Buffers.cpp
  Contraction.cpp
  ElementReader.cpp
  GatherWeights.cpp
  Kernel.cpp
  Loops.cpp
  Ownership.cpp
  PlanArena.cpp
  ScheduleLoops.cpp
  WeightLayout.cpp
  USES QDialectSupport)
