qdialect_tool(q-run q-run.cpp Flags.cpp Inputs.cpp Measurements.cpp Outputs.cpp
  USES QDialectExplain QDialectProfile)

# It loads this for --emulate.
add_dependencies(q-run QDialectHipEmulator)
