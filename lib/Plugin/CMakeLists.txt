qdialect_shared_library(QDialectPlugin MODULE Plugin.cpp USES QDialectCompiler)
target_compile_definitions(QDialectPlugin PRIVATE QDIALECT_VERSION="${PROJECT_VERSION}")
