cmake_minimum_required(VERSION 3.25)
project(QDialect VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(QDIALECT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

find_package(MLIR 21.1 REQUIRED CONFIG)
find_package(LLD REQUIRED CONFIG)
find_package(Protobuf REQUIRED CONFIG)
find_package(ONNX 1.22 REQUIRED CONFIG)
find_package(Threads REQUIRED)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(QDialectTargets)

add_compile_options(-Wall -Wextra)

add_subdirectory(include/QDialect)
add_subdirectory(docs)
add_subdirectory(runtime)
add_subdirectory(emulator)
add_subdirectory(lib)
add_subdirectory(tools)
if(QDIALECT_TESTS)
  add_subdirectory(test)
endif()
