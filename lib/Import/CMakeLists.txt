qdialect_library(QDialectImport
  ContractionRules.cpp
  DataRules.cpp
  Import.cpp
  Node.cpp
  OperatorFormRules.cpp
  PartialEvaluator.cpp
  PointwiseRules.cpp
  Protos.cpp
  QuantizationRules.cpp
  ReductionRules.cpp
  ResizeRules.cpp
  ShapeRules.cpp
  WindowAttributes.cpp
  USES QDialectEvaluator)
target_link_libraries(QDialectImport PRIVATE ONNX::onnx protobuf::libprotobuf)
