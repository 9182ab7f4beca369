find_package(GTest REQUIRED CONFIG)

foreach(mock MockHip MockOldHip)
  add_library(${mock} MODULE Runtime/MockHip.cpp)
  target_include_directories(${mock} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
endforeach()
target_compile_definitions(MockOldHip PRIVATE IS_OLD_HIP)

add_executable(RuntimeTests Runtime/DeviceTests.cpp Runtime/RuntimeTests.cpp)
target_link_libraries(RuntimeTests PRIVATE QDialectRuntime GTest::gmock GTest::gtest_main)
# Lint checks this folder with the flags of its first file, so this one also names the mock's headers.
target_include_directories(RuntimeTests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(RuntimeTests PRIVATE
  MOCK_HIP="$<TARGET_FILE:MockHip>" MOCK_OLD_HIP="$<TARGET_FILE:MockOldHip>")
add_dependencies(RuntimeTests MockHip MockOldHip)
set_target_properties(RuntimeTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The runtime and its tests once more, under ThreadSanitizer, which excludes the other sanitizers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT QDIALECT_SANITIZE)
  get_target_property(runtime QDialectRuntime SOURCES)
  list(TRANSFORM runtime PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
  add_executable(RuntimeRaceTests Runtime/DeviceTests.cpp Runtime/RuntimeTests.cpp ${runtime})
  foreach(property COMPILE_DEFINITIONS RUNTIME_OUTPUT_DIRECTORY)
    get_target_property(value RuntimeTests ${property})
    set_target_properties(RuntimeRaceTests PROPERTIES ${property} "${value}")
  endforeach()
  set_target_properties(RuntimeRaceTests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(RuntimeRaceTests PRIVATE
    ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/runtime/include)
  target_compile_options(RuntimeRaceTests PRIVATE -fsanitize=thread -gline-tables-only)
  target_link_options(RuntimeRaceTests PRIVATE -fsanitize=thread)
  target_link_libraries(RuntimeRaceTests PRIVATE GTest::gmock GTest::gtest_main)
  add_dependencies(RuntimeRaceTests MockHip MockOldHip)
endif()

add_executable(SessionTests Compiler/SessionTests.cpp)
target_link_libraries(SessionTests PRIVATE QDialectCompiler GTest::gmock GTest::gtest_main)
set_target_properties(SessionTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(verify-with-fault Explain/Inputs/VerifyWithFault.cpp)
target_link_libraries(verify-with-fault PRIVATE QDialectExplain)
set_target_properties(verify-with-fault PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
