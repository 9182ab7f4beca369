//===- Metadata.cpp - What a model says about itself ----------------------===//

#include "QDialect/Compiler/Metadata.h"

#include "QDialect/Dialect/IR/Nodes.h"

using namespace mlir;
using namespace mlir::q;

Metadata Metadata::get(ModuleOp module) {
  Metadata metadata;
  if (auto origin = module->getAttrOfType<DictionaryAttr>(kOriginAttr)) {
    auto getText = [&](StringRef key) {
      auto text = origin.getAs<StringAttr>(key);
      return text ? text.str() : "";
    };
    metadata.producerName = getText("producer");
    metadata.graphName = getText("graph");
    metadata.domain = getText("domain");
    metadata.description = getText("description");
    metadata.graphDescription = getText("graph_description");
    if (auto version = origin.getAs<IntegerAttr>("version"))
      metadata.version = version.getValue().trySExtValue().value_or(0);
  }
  if (auto custom = module->getAttrOfType<DictionaryAttr>(kMetadataAttr))
    for (NamedAttribute entry : custom)
      if (auto text = dyn_cast<StringAttr>(entry.getValue()))
        metadata.custom.emplace_back(entry.getName().str(), text.str());
  return metadata;
}
