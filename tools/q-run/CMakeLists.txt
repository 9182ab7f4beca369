qdialect_tool(q-run q-run.cpp Inputs.cpp Outputs.cpp)

# It loads this for --emulate.
add_dependencies(q-run QDialectHipEmulator)
