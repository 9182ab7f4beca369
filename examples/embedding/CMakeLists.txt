cmake_minimum_required(VERSION 3.25)
project(QDialectExamples LANGUAGES C CXX)

# A project that has QDialect as a subdirectory has the same targets.
if(NOT TARGET QDialect::Compiler)
  find_package(QDialect 0.1 REQUIRED CONFIG)
endif()

add_executable(session session/main.cpp)
target_link_libraries(session PRIVATE QDialect::Compiler)

add_executable(pipeline pipeline/main.cpp)
target_link_libraries(pipeline PRIVATE QDialect::Compiler)

add_executable(custom-domain custom-domain/main.cpp)
target_link_libraries(custom-domain PRIVATE QDialect::Compiler)

add_executable(c-api c-api/main.c)
target_link_libraries(c-api PRIVATE QDialect::CAPI)

add_subdirectory(plugin)
