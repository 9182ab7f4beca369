qdialect_library(QDialectEvaluator
  Contraction.cpp
  Conversion.cpp
  Data.cpp
  Evaluator.cpp
  Interpreter.cpp
  Pointwise.cpp
  Reduction.cpp
  Transformer.cpp
  Update.cpp
  USES QDialectIR)
