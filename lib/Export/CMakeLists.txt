qdialect_library(QDialectExport
  TensorProto.cpp
  USES QDialectSupport)
target_link_libraries(QDialectExport PRIVATE ONNX::onnx protobuf::libprotobuf)
