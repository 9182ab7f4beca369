//===- Recorder.cpp - Keeps what each kernel stores -----------------------===//

#include "Recorder.h"

#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Support/Values.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::q;

// Passes rebuild a call without its attributes, but keep its location.
void Recorder::numberCalls(ModuleOp module) {
  Builder b(module);
  module.walk([&](func::CallOp call) {
    call->setLoc(
        b.getFusedLoc(call.getLoc(), b.getIndexAttr(std::ssize(calls))));
    calls.push_back({call.getCallee().str(), {}});
  });
}

std::optional<size_t> Recorder::getNumber(func::CallOp call) {
  auto numbered = dyn_cast<FusedLocWith<IntegerAttr>>(call.getLoc());
  if (!numbered)
    return std::nullopt;
  return numbered.getMetadata().getInt();
}

void Recorder::instrument(ModuleOp module) {
  LLVMTypeConverter types(module.getContext());
  module.walk([&](func::CallOp call) {
    // A kernel that packs or copies an operand has its user's location.
    std::optional<size_t> number = getNumber(call);
    if (!number || *number >= calls.size() ||
        calls[*number].kernel != call.getCallee())
      return;
    ImplicitLocOpBuilder b(call.getLoc(), call->getNextNode());
    Type i64 = b.getI64Type();
    Type pointer = LLVM::LLVMPointerType::get(b.getContext());
    auto makeInteger = [&](uint64_t value) -> Value {
      return b.create<LLVM::ConstantOp>(i64, static_cast<int64_t>(value));
    };
    auto makePointer = [&](auto *address) -> Value {
      return b.create<LLVM::IntToPtrOp>(
          pointer, makeInteger(reinterpret_cast<uintptr_t>(address)));
    };

    Value result = call.getOperands().back();
    MemRefDescriptor descriptor(
        b.create<UnrealizedConversionCastOp>(
             types.convertType(result.getType()), result)
            .getResult(0));
    Size bytes = product(getBufferShape(b, result)) *
                 (elementTypeOf(result).getIntOrFloatBitWidth() / 8);
    b.create<LLVM::CallOp>(
        LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()),
                                    {pointer, i64, pointer, i64}),
        ValueRange{makePointer(&record), makePointer(this),
                   makeInteger(*number), descriptor.alignedPtr(b, b.getLoc()),
                   b.create<arith::IndexCastOp>(i64, bytes.materialize(b))});
  });
}

void Recorder::record(Recorder *self, int64_t call, const char *data,
                      int64_t bytes) {
  if (!self->isRecording)
    return;
  std::string &copy = self->calls[call].results.emplace_back(bytes, '\0');
  if (!self->device)
    std::copy_n(data, bytes, copy.data());
  else if (bytes > 0)
    self->downloads.emplace_back(
        &copy, static_cast<char *>(qrtDownload(self->device, data, bytes)));
}

void Recorder::start(QrtContext *context) {
  isRecording = true;
  device = context;
}

void Recorder::stop() {
  isRecording = false;
  for (auto [copy, arrived] : std::exchange(downloads, {}))
    if (arrived)
      std::copy_n(arrived, copy->size(), copy->data());
}

std::optional<std::string> Recorder::take(size_t call) {
  std::deque<std::string> &results = calls[call].results;
  if (results.empty())
    return std::nullopt;
  std::string first = std::move(results.front());
  results.pop_front();
  return first;
}
