find_package(GTest REQUIRED CONFIG)

# It links both libraries, as a program that uses both APIs would.
add_executable(EmbeddingTests CApiTests.cpp ImportTests.cpp)
target_link_libraries(EmbeddingTests PRIVATE
  QDialect::Compiler QDialect::CAPI GTest::gmock GTest::gtest_main)
set_target_properties(EmbeddingTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

# package.test builds the examples against the installed package. Lint needs their flags.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embedding examples EXCLUDE_FROM_ALL)

# The target all_verify_interface_header_sets compiles each public header alone.
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/*.h)
add_library(PublicHeaders INTERFACE)
target_sources(PublicHeaders INTERFACE
  FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})
target_link_libraries(PublicHeaders INTERFACE QDialect::Compiler)
set_target_properties(PublicHeaders PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)
