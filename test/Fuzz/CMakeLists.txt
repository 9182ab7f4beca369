if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

# What -fsanitize=fuzzer-no-link stands for, which would not suit the precompiled header.
set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)

add_executable(fuzz-importer Importer/FuzzImporter.cpp Importer/ProtoMutator.cpp)
target_link_libraries(fuzz-importer PRIVATE QDialectImport ONNX::onnx protobuf::libprotobuf)
add_executable(fuzz-npy Npy/FuzzNpy.cpp)
target_link_libraries(fuzz-npy PRIVATE QDialectSupport)
foreach(fuzzer fuzz-importer fuzz-npy)
  target_compile_options(${fuzzer} PRIVATE ${coverage})
  # A shared runtime must be loaded first, and libFuzzer puts the C++ library there.
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer -static-libsan)
  set_target_properties(${fuzzer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
endforeach()

# Coverage would slow the tests, so only the code that meets a file's bytes has it.
if(QDIALECT_SANITIZE)
  foreach(library QDialectImport QDialectIR QDialectSupport)
    target_compile_options(${library} PRIVATE ${coverage})
  endforeach()
endif()
