//===- Plugin.cpp - Loads QDialect into mlir-opt --------------------------===//

#include "QDialect/Compiler/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "QDialect", QDIALECT_VERSION,
          [](DialectRegistry *registry) { q::registerDialects(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "QDialect", QDIALECT_VERSION,
          q::registerPasses};
}
