qdialect_library(QDialectCodegenCommon
  Buffers.cpp
  BufferizeCalls.cpp
  Contraction.cpp
  ElementReader.cpp
  GatherWeights.cpp
  Kernel.cpp
  Loops.cpp
  PlanArena.cpp
  ScheduleLoops.cpp
  WeightLayout.cpp
  USES QDialectSupport)
