qdialect_library(QDialectExport
  Activations.cpp
  Data.cpp
  Export.cpp
  Gather.cpp
  Graph.cpp
  Pointwise.cpp
  Quantization.cpp
  Reduction.cpp
  Scatter.cpp
  Sizes.cpp
  TensorProto.cpp
  Update.cpp
  Windows.cpp
  Writer.cpp
  USES QDialectImport)
target_link_libraries(QDialectExport PRIVATE ONNX::onnx protobuf::libprotobuf)
