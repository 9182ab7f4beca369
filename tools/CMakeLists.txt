function(qdialect_tool name)
  list(TRANSFORM ARGN PREPEND ${name}/)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE QDialectCompiler)
  target_compile_definitions(${name} PRIVATE QDIALECT_VERSION="${PROJECT_VERSION}")
endfunction()

qdialect_tool(q-opt q-opt.cpp)
qdialect_tool(q-translate q-translate.cpp)
qdialect_tool(q-run q-run.cpp Inputs.cpp Outputs.cpp)

# MLIR's C API has its registration of every dialect and pass compiled already, which takes
# minutes from the headers. Naming the archive keeps out the static copy of MLIR that it lists.
target_link_libraries(q-opt PRIVATE $<TARGET_FILE:MLIRCAPIRegisterEverything> MLIR)

# q-run loads it for --emulate.
add_dependencies(q-run QDialectHipEmulator)
