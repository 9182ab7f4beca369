qdialect_library(QDialectExplain
  CommandLine.cpp
  Counterparts.cpp
  Lowered.cpp
  Noise.cpp
  Observers.cpp
  Progress.cpp
  Reasons.cpp
  Recorder.cpp
  Reference.cpp
  Report.cpp
  Text.cpp
  Tolerance.cpp
  Verification.cpp
  USES QDialectCompiler)
set_source_files_properties(CommandLine.cpp PROPERTIES
  COMPILE_DEFINITIONS QDIALECT_VERSION="${PROJECT_VERSION}")
