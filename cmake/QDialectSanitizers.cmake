# AddressSanitizer and UndefinedBehaviorSanitizer for every target.

# The check of function types reads the bytes before a function, which compiled models lack.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=all)
# Checks as calls make the build much quicker.
add_compile_options(${sanitizers} -fsanitize-address-outline-instrumentation
                    -fno-omit-frame-pointer -gline-tables-only)

# Python must preload the runtime, so it is a shared library.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
  OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_file(QDIALECT_SANITIZER_RUNTIME
  NAMES libclang_rt.asan.so libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  PATHS ${folder} ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib/linux
  NO_DEFAULT_PATH REQUIRED)
cmake_path(GET QDIALECT_SANITIZER_RUNTIME PARENT_PATH folder)
add_link_options(${sanitizers} -shared-libasan LINKER:-rpath,${folder})
