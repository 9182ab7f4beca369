add_executable(verify-with-fault Explain/Inputs/VerifyWithFault.cpp)
target_link_libraries(verify-with-fault PRIVATE QDialectExplain)
target_precompile_headers(verify-with-fault REUSE_FROM QDialectPrecompiled)
set_target_properties(verify-with-fault PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
