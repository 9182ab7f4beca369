qdialect_library(QDialectCodegenCPU
  BlockPanels.cpp
  Blocking.cpp
  Dot.cpp
  PackWeights.cpp
  Panels.cpp
  ScheduleAttention.cpp
  ScheduleBlocks.cpp
  ScheduleContractions.cpp
  ScheduleRows.cpp
  ScheduleUpdates.cpp
  ScheduleVectors.cpp
  TiedTables.cpp
  Tile.cpp
  USES QDialectCodegenCommon QDialectTarget)
