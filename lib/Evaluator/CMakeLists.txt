qdialect_library(QDialectEvaluator
  Contraction.cpp
  Conversion.cpp
  Data.cpp
  Evaluator.cpp
  Pointwise.cpp
  Reduction.cpp
  Transformer.cpp
  USES QDialectIR)
