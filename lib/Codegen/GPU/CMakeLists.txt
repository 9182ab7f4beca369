qdialect_library(QDialectCodegenGPU
  Launch.cpp
  Nibbles.cpp
  OutlineLaunches.cpp
  PackWeights.cpp
  ScheduleAttention.cpp
  ScheduleDepthwise.cpp
  ScheduleReductions.cpp
  ScheduleThreads.cpp
  ScheduleTiles.cpp
  StageInputs.cpp
  Staging.cpp
  Tiling.cpp
  USES QDialectCodegenCommon QDialectTarget)
