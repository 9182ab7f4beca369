find_package(GTest REQUIRED CONFIG)

add_executable(RuntimeTests Runtime/RuntimeTests.cpp)
target_link_libraries(RuntimeTests PRIVATE QDialectRuntime GTest::gtest_main)
set_target_properties(RuntimeTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
