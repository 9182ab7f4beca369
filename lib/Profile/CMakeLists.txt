qdialect_library(QDialectProfile
  Profile.cpp
  Summary.cpp
  Trace.cpp
  USES QDialectRuntime QDialectSupport)
