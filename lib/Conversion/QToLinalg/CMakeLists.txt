qdialect_library(QDialectToLinalg
  Attention.cpp
  Cast.cpp
  Contraction.cpp
  Data.cpp
  Lowering.cpp
  Pointwise.cpp
  QToLinalg.cpp
  Quantization.cpp
  Reduction.cpp
  Rows.cpp
  Scatter.cpp
  Sort.cpp
  Update.cpp
  USES QDialectIR)
