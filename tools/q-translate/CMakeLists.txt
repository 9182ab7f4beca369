qdialect_tool(q-translate q-translate.cpp USES QDialectExplain)
