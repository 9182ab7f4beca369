//===- KeepCaches.cpp - Key/value caches that stay in place ---------------===//

#include "QDialect/Dialect/Transforms/KeepCaches.h"

#include "QDialect/Dialect/IR/Builder.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/Transforms/Passes.h"
#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::q {
#define GEN_PASS_DEF_KEEPCACHESPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

/// The name of each argument, or of each result.
static SmallVector<StringRef> getModelNames(ArrayAttr attrs) {
  if (!attrs)
    return {};
  return llvm::map_to_vector(attrs, [](Attribute dictionary) {
    auto name = cast<DictionaryAttr>(dictionary).getAs<StringAttr>(kNameAttr);
    return name ? name.getValue() : "";
  });
}

static SmallVector<CachePair> pairByName(ArrayRef<StringRef> inputs,
                                         ArrayRef<StringRef> outputs) {
  SmallVector<CachePair> pairs;
  for (StringRef input : inputs) {
    for (StringRef prefix : {"past_key_values", "past"}) {
      std::string output = ("present" + input.substr(prefix.size())).str();
      if (input.starts_with(prefix) && llvm::is_contained(outputs, output)) {
        pairs.push_back({input.str(), output});
        break;
      }
    }
  }
  return pairs;
}

namespace {
/// How a model makes the next value of a cache from the last.
struct CacheWrite {
  static std::optional<CacheWrite> match(Value past, Value present);

  bool grows() const { return concat || pad; }
  int64_t getAxis() {
    return (concat ? concat.getAxisAttr() : update.getAxisAttr()).getInt();
  }

  /// One of these two makes the present.
  ConcatOp concat;
  UpdateOp update;
  /// Makes room for the update, if it is set.
  PadOp pad;
};

class CacheKeeper {
public:
  explicit CacheKeeper(func::FuncOp function);

  FailureOr<KeptCache> keep(unsigned input, unsigned output, StringRef name);
  /// Returns the new length, and gives the function its new type.
  void finish();

private:
  Value takeFront(Value buffer, ArrayRef<int64_t> shape, int64_t axis,
                  Size count, Value like);
  void makeBuffer(BlockArgument past, Value present, int64_t axis, bool grows);

  func::FuncOp function;
  Operation *terminator;
  GraphBuilder b;
  Value lengthArgument;
  Size length;
  SmallVector<Size> newLengths;
};
} // namespace

/// Whether `pad` only appends zeros to `axis`.
static bool appendsZeros(PadOp pad, int64_t axis) {
  SmallVector<int64_t> high(pad.getHigh());
  high[axis] = 0;
  return pad.getValue() && isConstantZero(pad.getValue()) &&
         !hasPadding(pad.getLow(), high);
}

std::optional<CacheWrite> CacheWrite::match(Value past, Value present) {
  CacheWrite write{present.getDefiningOp<ConcatOp>(),
                   present.getDefiningOp<UpdateOp>(), nullptr};
  if (!write.concat && !write.update)
    return std::nullopt;
  Value source = present.getDefiningOp()->getOperand(0);
  if (auto pad = source.getDefiningOp<PadOp>();
      pad && write.update && appendsZeros(pad, write.getAxis())) {
    write.pad = pad;
    source = pad.getInput();
  }
  // A reshape may only spell out sizes that the argument's type leaves open.
  // The update will check them.
  if (auto reshape = source.getDefiningOp<ReshapeOp>();
      reshape &&
      succeeded(verifyCompatibleShape(shapeOf(source), shapeOf(past))))
    source = reshape.getInput();
  if (source != past || present.getDefiningOp()->getNumOperands() < 2)
    return std::nullopt;
  return write;
}

CacheKeeper::CacheKeeper(func::FuncOp function)
    : function(function), terminator(function.front().getTerminator()),
      b(&function.front().front()) {
  b.setLoc(NameLoc::get(b.getStringAttr("cache_length")));
  (void)function.insertArgument(
      function.getNumArguments(), RankedTensorType::get({}, b.getI64Type()),
      b.getDictionaryAttr(
          b.getNamedAttr(kNameAttr, b.getStringAttr("cache_length"))),
      b.getLoc());
  lengthArgument = function.getArguments().back();
  length = {b, b.create<ToSizeOp>(lengthArgument, 0).getResult()};
  b.checkSizes(length, Requirement::AtLeast, 0,
               "the cache's length is negative");
}

/// The first `count` entries, in a type that has just this `shape`. The other
/// sizes are read from `like`.
Value CacheKeeper::takeFront(Value buffer, ArrayRef<int64_t> shape,
                             int64_t axis, Size count, Value like) {
  SmallVector<Size> sizes;
  for (auto [i, size] : llvm::enumerate(shape)) {
    if (!ShapedType::isDynamic(size))
      sizes.push_back(size);
    else if (std::cmp_equal(i, axis))
      sizes.push_back(count);
    else
      sizes.emplace_back(b, b.create<DimOp>(like, i).getResult());
  }
  return b.slice(buffer, SmallVector<Size>(shape.size()), sizes,
                 SmallVector<int64_t>(shape.size(), 1));
}

/// Turns the argument into a buffer, of which its readers see the part in use.
void CacheKeeper::makeBuffer(BlockArgument past, Value present, int64_t axis,
                             bool grows) {
  auto readers = llvm::to_vector(llvm::make_pointer_range(past.getUses()));
  auto type = cast<RankedTensorType>(past.getType());
  // Exporters leave sizes open that the new entries fix, such as the depth.
  SmallVector<int64_t> shape(type.getShape());
  for (Value entries : present.getDefiningOp()->getOperands().slice(1, 1))
    for (auto [i, size] : llvm::enumerate(shapeOf(entries)))
      if (std::cmp_not_equal(i, axis) && ShapedType::isDynamic(shape[i]))
        shape[i] = size;
  past.setType(type.clone(shape));

  unsigned position = past.getArgNumber();
  function.setArgAttr(position, kCacheAttr, b.getUnitAttr());
  b.setLoc(past.getLoc());
  b.setInsertionPointAfterValue(length.materialize(b));
  Size count = grows ? length : b.getDim(past, axis);
  Value used = takeFront(past, type.getShape(), axis, count, past);
  for (OpOperand *reader : readers) {
    auto dim = dyn_cast<DimOp>(reader->getOwner());
    if (!dim)
      reader->set(used);
    else if (grows && dim.getAxisAttr().getInt() == axis)
      dim.replaceAllUsesWith(length.materialize(b));
  }
}

FailureOr<KeptCache> CacheKeeper::keep(unsigned input, unsigned output,
                                       StringRef name) {
  BlockArgument past = function.getArgument(input);
  Value present = terminator->getOperand(output);
  auto refuse = [&] {
    return emitError(present.getLoc()) << "cannot keep '" << name << "': ";
  };
  if (function.getArgAttr(input, kCacheAttr))
    return refuse() << "it is a cache already";
  std::optional<CacheWrite> write = CacheWrite::match(past, present);
  if (!write)
    return refuse() << "expected its output to be it, with entries appended "
                       "or replaced";
  int64_t axis = write->getAxis();
  if (write->grows() && !ShapedType::isDynamic(shapeOf(past)[axis]))
    return refuse() << "expected a dynamic length on axis " << axis << ", got "
                    << shapeOf(past)[axis];
  makeBuffer(past, present, axis, write->grows());

  b.setLoc(present.getLoc());
  b.setInsertionPoint(present.getDefiningOp());
  Value entries = present.getDefiningOp()->getOperand(1);
  Value start = write->update ? write->update.getStart() : lengthArgument;
  if (write->concat && write->concat.getNumOperands() > 2)
    entries = b.build<ConcatOp>(elementTypeOf(past),
                                write->concat.getInputs().drop_front(), axis);
  Size count = b.getDim(past, axis);
  if (write->grows()) {
    Size capacity = count;
    count = length + (write->pad ? Size(b, write->pad.getMixedHigh()[axis])
                                 : b.getDim(entries, axis));
    b.checkSizes(count, Requirement::AtMost, capacity,
                 "the cache has no room for the new entries of '" + name + "'");
    newLengths.push_back(count);
  }
  Value buffer =
      b.build<UpdateOp>(elementTypeOf(past), past, entries, start, axis);
  // Readers know the batch by the new entries. A reshape to it that does not
  // fold would copy the cache.
  present.replaceAllUsesWith(
      takeFront(buffer, shapeOf(present), axis, count, entries));
  terminator->setOperand(output, buffer);

  // The model's names for the sizes on this axis were those of lengths.
  if (auto names = function.getArgAttrOfType<ArrayAttr>(input, kAxisNamesAttr);
      names && write->grows() && axis < std::ssize(names)) {
    SmallVector<Attribute> renamed(names.getValue());
    renamed[axis] = b.getStringAttr("");
    function.setArgAttr(input, kAxisNamesAttr, b.getArrayAttr(renamed));
  }
  function.removeResultAttr(output, b.getStringAttr(kAxisNamesAttr));
  return KeptCache{input, output, axis, write->grows()};
}

void CacheKeeper::finish() {
  b.setLoc(lengthArgument.getLoc());
  b.setInsertionPoint(terminator);
  Size newLength = newLengths.empty() ? length : newLengths.front();
  for (Size other : newLengths)
    if (other != newLength)
      b.checkSizes(other, Requirement::Equal, newLength,
                   "the caches do not grow by the same number of entries");
  Value result = b.fromSize(newLength);
  terminator->insertOperands(terminator->getNumOperands(), result);
  (void)function.insertResult(
      function.getNumResults(), result.getType(),
      b.getDictionaryAttr(
          b.getNamedAttr(kNameAttr, b.getStringAttr("new_cache_length"))));
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     terminator->getOperandTypes()));
  eraseUnusedOps(function);
}

FailureOr<SmallVector<KeptCache>> q::keepCaches(func::FuncOp function,
                                                ArrayRef<CachePair> pairs) {
  SmallVector<StringRef> inputs = getModelNames(function.getAllArgAttrs());
  SmallVector<StringRef> outputs = getModelNames(function.getAllResultAttrs());
  SmallVector<CachePair> named = pairByName(inputs, outputs);
  if (pairs.empty())
    pairs = named;
  auto refuse = [&] { return emitError(function.getLoc()); };
  if (pairs.empty())
    return refuse() << "found no caches: expected inputs and outputs named "
                       "like 'past_key_values.X' and 'present.X', or 'past_X' "
                       "and 'present_X'";
  if (!function.getBody().hasOneBlock())
    return refuse() << "expected a function of one block";

  function.getContext()->loadDialect<cf::ControlFlowDialect>();
  CacheKeeper keeper(function);
  SmallVector<KeptCache> caches;
  for (const CachePair &pair : pairs) {
    auto *input = llvm::find(inputs, pair.input);
    auto *output = llvm::find(outputs, pair.output);
    if (input == inputs.end())
      return refuse() << "the model has no input '" << pair.input << "'";
    if (output == outputs.end())
      return refuse() << "the model has no output '" << pair.output << "'";
    FailureOr<KeptCache> cache = keeper.keep(
        input - inputs.begin(), output - outputs.begin(), pair.input);
    if (failed(cache))
      return failure();
    caches.push_back(*cache);
  }
  keeper.finish();
  return caches;
}

namespace {
struct KeepCaches : q::impl::KeepCachesPassBase<KeepCaches> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.isPublic())
      return;
    if (inputs.size() != outputs.size()) {
      emitError(function.getLoc())
          << "expected an output for each of " << inputs.size()
          << " inputs, got " << outputs.size();
      return signalPassFailure();
    }
    SmallVector<CachePair> pairs;
    for (auto [input, output] : llvm::zip_equal(inputs, outputs))
      pairs.push_back({input, output});
    if (failed(keepCaches(function, pairs)))
      signalPassFailure();
  }
};
} // namespace
