qdialect_library(QDialectSupport
  ElementType.cpp
  Error.cpp
  Files.cpp
  Npy.cpp
  Size.cpp
  Tensor.cpp
  Values.cpp)
