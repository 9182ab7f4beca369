qdialect_library(QDialectCodegenCPU
  Blocking.cpp
  Dot.cpp
  PackWeights.cpp
  Panels.cpp
  ScheduleContractions.cpp
  ScheduleVectors.cpp
  USES QDialectCodegenCommon QDialectTarget)
