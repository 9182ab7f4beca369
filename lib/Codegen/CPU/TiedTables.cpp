//===- TiedTables.cpp - Tables that are also blocked weights --------------===//

#include "TiedTables.h"

#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::q;

/// Not a read in a loop over rows, whose schedule may go to the buffer itself.
static bool isLookup(Operation *op) {
  return isa<tensor::ExtractOp>(op) &&
         isa<linalg::GenericOp>(op->getParentOp());
}

TiedTables::TiedTables(ModuleOp module) {
  for (auto &[kernel, calls] : findCalls(module)) {
    if (calls.size() != 1)
      continue;
    for (BlockArgument argument : kernel.getArguments()) {
      if (!isa<TensorType>(argument.getType()) || rankOf(argument) != 2 ||
          !llvm::all_of(argument.getUsers(), isLookup))
        continue;
      for (ElementsAttr constant : findConstants(argument, calls))
        tables.push_back({calls.front(), argument, Tensor::fromAttr(constant)});
    }
  }
}

/// If `table` is the transpose of `weights`, how many of them each entry holds:
/// one, or those that share a byte, lowest bits first. Otherwise 0.
static int64_t matchTranspose(const Tensor &table, const Tensor &weights) {
  int64_t columns = weights.getShape()[1];
  if (table.getElementType() != weights.getElementType() ||
      table.getShape()[0] != columns || table.size() == 0 ||
      weights.size() % table.size() != 0)
    return 0;
  int64_t perEntry = weights.size() / table.size();
  int64_t bytes = table.getElementBytes();
  if (perEntry != 1 && (bytes != 1 || (perEntry != 2 && perEntry != 4)))
    return 0;

  int64_t bits = 8 / perEntry;
  int64_t stride = table.getShape()[1] * bytes;
  const char *weight = weights.data();
  for (int64_t row : llvm::seq(weights.getShape()[0])) {
    const char *entries = table.data() + row / perEntry * bytes;
    int64_t shift = row % perEntry * bits;
    for (int64_t column = 0; column < columns; ++column)
      for (int64_t i = 0; i < bytes; ++i)
        if (((entries[column * stride + i] >> shift) ^ *weight++) &
            ((1 << bits) - 1))
          return 0;
  }
  return perEntry;
}

/// Builds the byte that holds these codes, lowest bits first.
static Value joinCodes(ImplicitLocOpBuilder &b, ArrayRef<Value> codes) {
  if (codes.size() == 1)
    return codes.front();
  auto makeByte = [&](size_t number) -> Value {
    return b.create<arith::ConstantOp>(
        b.getI8IntegerAttr(static_cast<int8_t>(number)));
  };
  size_t bits = 8 / codes.size();
  Value byte = makeByte(0);
  for (auto [i, code] : llvm::enumerate(codes)) {
    Value field = b.create<arith::AndIOp>(code, makeByte((1 << bits) - 1));
    field = b.create<arith::ShLIOp>(field, makeByte(i * bits));
    byte = b.create<arith::OrIOp>(byte, field);
  }
  return byte;
}

void TiedTables::tie(const Tensor &weights, TypedAttr packed, Reader read) {
  llvm::erase_if(tables, [&](Table &table) {
    int64_t perEntry = matchTranspose(table.entries, weights);
    if (!perEntry)
      return false;
    BlockArgument argument = table.argument;
    ImplicitLocOpBuilder b(table.call.getLoc(), table.call);
    table.call.setOperand(argument.getArgNumber(),
                          b.create<arith::ConstantOp>(packed));
    argument.setType(packed.getType());
    cast<func::FuncOp>(argument.getOwner()->getParentOp())
        .setType(table.call.getCalleeType());

    for (Operation *user : llvm::to_vector(argument.getUsers())) {
      b.setInsertionPoint(user);
      ValueRange index = cast<tensor::ExtractOp>(user).getIndices();
      auto codes = llvm::map_to_vector(llvm::seq(perEntry), [&](int64_t i) {
        return read(b, argument, Size(b, index[1]) * perEntry + i,
                    Size(b, index[0]));
      });
      user->getResult(0).replaceAllUsesWith(joinCodes(b, codes));
      user->erase();
    }
    return true;
  });
}

void TiedTables::pack(const BlockPanels &panels, ArrayRef<func::CallOp> calls) {
  Value codes = panels.getCodes();
  Value scales = panels.getScales();
  SmallVector<ElementsAttr> plainCodes = findConstants(codes, calls);
  SmallVector<ElementsAttr> plainScales = findConstants(scales, calls);
  panels.pack(calls);
  if (plainCodes.empty() || plainScales.empty())
    return;
  for (auto [plain, packed] :
       llvm::zip_equal(plainCodes, findConstants(codes, calls)))
    tie(Tensor::fromAttr(plain), packed,
        std::bind_front(&BlockPanels::readCode, &panels));
  for (auto [plain, packed] :
       llvm::zip_equal(plainScales, findConstants(scales, calls)))
    tie(Tensor::fromAttr(plain), packed,
        std::bind_front(&BlockPanels::readPanel, &panels));
}
