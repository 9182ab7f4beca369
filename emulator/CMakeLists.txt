# A stand-in for libamdhip64. To be a check on the compiler, it shares no code with it.
add_library(QDialectHipEmulator SHARED
  Arithmetic.cpp
  Chip.cpp
  CodeObject.cpp
  Control.cpp
  CrossLane.cpp
  FloatFormulas.cpp
  Hip.cpp
  IntegerFormulas.cpp
  Launch.cpp
  LoadStore.cpp
  Matrix.cpp
  Memory.cpp
  ScalarFormulas.cpp
  Statement.cpp
  Wave.cpp)
target_include_directories(QDialectHipEmulator PUBLIC include)
target_include_directories(QDialectHipEmulator SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# It is too slow for whole models unless optimized, and must round exactly where the GPU does.
target_compile_options(QDialectHipEmulator PRIVATE -O2 -ffp-contract=off -fno-math-errno)
target_link_libraries(QDialectHipEmulator PRIVATE LLVM)
target_link_options(QDialectHipEmulator PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(QDialectHipEmulator PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
