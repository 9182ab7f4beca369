# Helpers that give every library and tool the same settings.

set(QDIALECT_GENERATED_DIR ${PROJECT_BINARY_DIR}/include)
add_custom_target(QDialectGenerated)

add_library(QDialectHeaders INTERFACE)
target_include_directories(QDialectHeaders INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(QDialectHeaders SYSTEM INTERFACE
  ${QDIALECT_GENERATED_DIR} ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_features(QDialectHeaders INTERFACE cxx_std_20)
target_link_libraries(QDialectHeaders INTERFACE MLIR LLVM)

# Parsing MLIR's headers is most of a file's compile time, so all targets share one parse.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(QDialectPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(QDialectPrecompiled PRIVATE QDialectHeaders)
target_precompile_headers(QDialectPrecompiled PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>)

# qdialect_library(<name> <source>... [USES <library>...])
function(qdialect_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" USES)
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC QDialectHeaders ${ARG_USES})
  target_precompile_headers(${name} REUSE_FROM QDialectPrecompiled)
  add_dependencies(${name} QDialectGenerated)
endfunction()

# qdialect_shared_library(<name> <SHARED|MODULE> <source>... [USES <library>...])
# Our symbols stay visible, so that libMLIR and other plugins share our type IDs.
function(qdialect_shared_library name type)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" USES)
  add_library(${name} ${type} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  target_link_options(${name} PRIVATE
    LINKER:--as-needed LINKER:-z,defs LINKER:--exclude-libs=liblldELF.a:liblldCommon.a)
  set_target_properties(${name} PROPERTIES LINKER_TYPE LLD)
endfunction()

# qdialect_tablegen(<input> <output> <mlir-tblgen flag>...), with paths under include/QDialect.
function(qdialect_tablegen input output)
  set(input ${PROJECT_SOURCE_DIR}/include/QDialect/${input})
  string(MAKE_C_IDENTIFIER "Generate${output}" target)
  set(output ${QDIALECT_GENERATED_DIR}/QDialect/${output})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output}
    COMMAND mlir-tblgen ${ARGN} ${input} -o ${output} -d ${output}.d --write-if-changed
            -I ${PROJECT_SOURCE_DIR}/include "-I$<JOIN:${MLIR_INCLUDE_DIRS},;-I>"
    DEPENDS ${input}
    DEPFILE ${output}.d
    COMMAND_EXPAND_LISTS)
  add_custom_target(${target} DEPENDS ${output})
  add_dependencies(QDialectGenerated ${target})
endfunction()
