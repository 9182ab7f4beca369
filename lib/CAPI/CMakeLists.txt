qdialect_shared_library(QDialectCAPI SHARED
  Dialect.cpp
  Onnx.cpp
  Session.cpp
  Tensor.cpp
  USES QDialectLibrary)
target_include_directories(QDialectCAPI INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
set_target_properties(QDialectCAPI PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})

# libMLIR lacks MLIR's own C API, whose targets would bring a second, static copy of MLIR. So this
# library has their archives. The execution engine's needs code that libMLIR lacks too.
get_property(archives GLOBAL PROPERTY MLIR_UPSTREAM_CAPI_LIBS)
list(REMOVE_DUPLICATES archives)
list(REMOVE_ITEM archives MLIRCAPIExecutionEngine)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
target_link_libraries(QDialectCAPI PRIVATE
  -Wl,--whole-archive ${archives} -Wl,--no-whole-archive MLIR LLVM)
