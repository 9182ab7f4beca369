//===- ProtoMutator.h - Changes fields of a model ---------------*- C++ -*-===//

#ifndef QDIALECT_TEST_FUZZ_IMPORTER_PROTOMUTATOR_H
#define QDIALECT_TEST_FUZZ_IMPORTER_PROTOMUTATOR_H

#include "onnx/onnx_pb.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

/// Makes one random change. A node may become any of `operators`.
void mutateModel(onnx::ModelProto &model,
                 llvm::ArrayRef<llvm::StringRef> operators, unsigned seed);

#endif // QDIALECT_TEST_FUZZ_IMPORTER_PROTOMUTATOR_H
