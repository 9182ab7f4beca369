cmake_minimum_required(VERSION 3.25)
project(Parent LANGUAGES CXX)

add_subdirectory(${SOURCE} qdialect)
add_executable(session ${SOURCE}/examples/embedding/session/main.cpp)
target_link_libraries(session PRIVATE QDialect::Compiler)
