qdialect_library(QDialectIR
  Builder.cpp
  Bytecode.cpp
  ContractionOps.cpp
  DataOps.cpp
  Dialect.cpp
  Nodes.cpp
  PointwiseOps.cpp
  QuantizationOps.cpp
  ReductionOps.cpp
  Shapes.cpp
  TransformerOps.cpp
  UpdateOps.cpp
  USES QDialectSupport)
