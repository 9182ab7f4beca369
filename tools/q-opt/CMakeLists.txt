qdialect_tool(q-opt q-opt.cpp USES QDialectExplain)

# MLIR's C API has its registration of every dialect and pass compiled already, which takes
# minutes from the headers. Naming the archive keeps out the static copy of MLIR that it lists.
target_link_libraries(q-opt PRIVATE $<TARGET_FILE:MLIRCAPIRegisterEverything> MLIR)
