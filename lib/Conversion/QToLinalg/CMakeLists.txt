qdialect_library(QDialectToLinalg
  Contraction.cpp
  Data.cpp
  Lowering.cpp
  Pointwise.cpp
  QToLinalg.cpp
  Reduction.cpp
  USES QDialectIR)
