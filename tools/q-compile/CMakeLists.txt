qdialect_tool(q-compile q-compile.cpp USES QDialectExplain QDialectLibrary)
