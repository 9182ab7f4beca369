# Compiles the runtime to bitcode for each architecture, and makes C++ sources that hold it.

# Run as a script, this file writes one of them: INPUT's bytes, as the function NAME in OUTPUT.
if(CMAKE_SCRIPT_MODE_FILE)
  set(bytes "")
  if(INPUT)
    file(READ ${INPUT} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  endif()
  file(WRITE ${OUTPUT} "#include <string_view>
namespace mlir::q::embedded {
std::string_view ${NAME}() {
  alignas(4) static const char bytes[] = \"${bytes}\";
  return {bytes, sizeof(bytes) - 1};
}
}
")
  return()
endif()

# Adds a source to the list `sources`. Without an input, its function returns no bytes.
function(qdialect_embed sources name input)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${input} -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  set_source_files_properties(${output} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  set(${sources} ${${sources}} ${output} PARENT_SCOPE)
endfunction()

# Sets `result` to the bitcode of `unit`, or to nothing if the architecture's headers are missing.
function(qdialect_compile_bitcode result unit architecture)
  set(triple ${architecture}-conda-linux-gnu)
  set(sysroot ${LLVM_INSTALL_PREFIX}/${triple}/sysroot)
  file(GLOB cxx_headers ${LLVM_INSTALL_PREFIX}/lib/gcc/${triple}/*/include/c++)
  if(EXISTS ${sysroot} AND cxx_headers)
    list(GET cxx_headers -1 cxx_headers)
    set(flags --target=${triple} --sysroot=${sysroot} -nostdinc++
              -isystem${cxx_headers} -isystem${cxx_headers}/${triple})
  elseif(NOT architecture STREQUAL CMAKE_SYSTEM_PROCESSOR)
    message(STATUS "No headers for ${triple}, so no libraries can be compiled for it")
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  if(architecture STREQUAL "x86_64")
    list(APPEND flags -march=x86-64)
  else()
    list(APPEND flags -march=armv8-a -mno-outline-atomics)
  endif()

  set(output ${CMAKE_CURRENT_BINARY_DIR}/runtime-${architecture}.bc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${QDIALECT_CLANG} ${flags} -std=c++20 -O2 -DNDEBUG -fPIC -fno-exceptions -fno-rtti
            -fno-stack-protector -U_FORTIFY_SOURCE -I${PROJECT_SOURCE_DIR}/runtime/include
            -MD -MF ${output}.d -emit-llvm -c ${unit} -o ${output}
    DEPENDS ${unit}
    DEPFILE ${output}.d
    VERBATIM)
  set(${result} ${output} PARENT_SCOPE)
endfunction()

# Sets `result` to the sources that define what Embedded.h declares.
function(qdialect_embed_runtime result)
  # LLVM reads no bitcode that is newer than itself.
  find_program(QDIALECT_CLANG NAMES clang++ clang++-${LLVM_VERSION_MAJOR}
               PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
  set(includes "")
  foreach(target QDialectRuntime QDialectLibraryRuntime)
    get_target_property(files ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    foreach(file IN LISTS files)
      string(APPEND includes "#include \"${folder}/${file}\"\n")
    endforeach()
  endforeach()
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/WholeRuntime.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}" @ONLY)

  qdialect_compile_bitcode(x86 ${unit} x86_64)
  qdialect_compile_bitcode(aarch64 ${unit} aarch64)
  set(embedded "")
  qdialect_embed(embedded getX86Runtime "${x86}")
  qdialect_embed(embedded getAArch64Runtime "${aarch64}")
  qdialect_embed(embedded getModelHeader ${PROJECT_SOURCE_DIR}/runtime/include/QDialect/Model.h)
  set(${result} ${embedded} PARENT_SCOPE)
endfunction()
