//===- EinsumRules.cpp - Einstein sums, as products of pairs --------------===//

#include "Formula.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::q;

/// Names each axis of a tensor: by a letter, or with a negative number that
/// counts from the end of the ellipsis. Sorted, they are the implicit output.
using Labels = SmallVector<int64_t>;

static Labels keepLabels(const Labels &labels, const Labels &wanted) {
  return llvm::filter_to_vector(
      labels, [&](int64_t label) { return llvm::is_contained(wanted, label); });
}

static Labels dropLabels(const Labels &labels, const Labels &unwanted) {
  return llvm::filter_to_vector(labels, [&](int64_t label) {
    return !llvm::is_contained(unwanted, label);
  });
}

static Labels joinLabels(ArrayRef<Labels> parts) {
  Labels all;
  for (const Labels &part : parts)
    all.append(part);
  return all;
}

/// Where each of `labels` first occurs in `all`.
static SmallVector<int64_t> findLabels(const Labels &labels,
                                       const Labels &all) {
  return llvm::map_to_vector(labels, [&](int64_t label) -> int64_t {
    return llvm::find(all, label) - all.begin();
  });
}

/// An ellipsis stands for `hidden` axes.
static FailureOr<Labels> parseTerm(Node &node, StringRef term, int64_t hidden) {
  auto [before, after] = term.split("...");
  if (!llvm::all_of(before, llvm::isAlpha) ||
      !llvm::all_of(after, llvm::isAlpha))
    return node.error() << "expected letters and at most one ellipsis, got '"
                        << term << "'";
  Labels labels(before.begin(), before.end());
  if (term.contains("..."))
    llvm::append_range(labels, llvm::seq<int64_t>(-hidden, 0));
  llvm::append_range(labels, after);
  return labels;
}

static FailureOr<SmallVector<Labels>> parseInputs(Node &node, StringRef text) {
  SmallVector<StringRef> terms;
  text.split(terms, ',');
  if (terms.size() != node.inputs().size())
    return node.error() << "expected " << terms.size() << " inputs for '"
                        << text << "', got " << node.inputs().size();
  SmallVector<Labels> parsed;
  for (auto [term, input] : llvm::zip(terms, node.inputs())) {
    int64_t hidden = rankOf(input) - llvm::count_if(term, llvm::isAlpha);
    FailureOr<Labels> labels =
        parseTerm(node, term, std::max<int64_t>(hidden, 0));
    if (failed(labels))
      return failure();
    if (std::ssize(*labels) != rankOf(input))
      return node.error() << "expected an input of rank " << labels->size()
                          << " for '" << term << "', got " << input.getType();
    parsed.push_back(*labels);
  }
  return parsed;
}

/// `used` has the labels of all inputs.
static FailureOr<Labels> parseOutput(Node &node, StringRef equation,
                                     Labels used) {
  llvm::sort(used);
  if (!equation.contains("->")) {
    Labels labels = llvm::filter_to_vector(used, [&](int64_t label) {
      return label < 0 || llvm::count(used, label) == 1;
    });
    labels.erase(llvm::unique(labels), labels.end());
    return labels;
  }
  StringRef term = equation.split("->").second;
  int64_t hidden = used.empty() ? 0 : std::max<int64_t>(-used.front(), 0);
  FailureOr<Labels> labels = parseTerm(node, term, hidden);
  if (succeeded(labels) && llvm::any_of(*labels, [&](int64_t label) {
        return llvm::count(*labels, label) > 1 ||
               !llvm::is_contained(used, label);
      }))
    return node.error() << "expected the output to have distinct letters of "
                           "the inputs, got '"
                        << term << "'";
  return labels;
}

namespace {
struct Labeled {
  Value tensor;
  Labels labels;
};

class EinsteinSum {
public:
  explicit EinsteinSum(Node &node) : node(node), b(node.builder()) {}

  /// Finds the size of each label, and broadcasts the inputs to those.
  FailureOr<SmallVector<Labeled>> readInputs(ArrayRef<Labels> terms);
  /// Takes the diagonal of each repeated label, and sums those not `needed`.
  Labeled simplify(const Labeled &x, const Labels &needed);
  /// Sums the shared labels that are not `needed`. The others must all be.
  Labeled multiply(const Labeled &x, const Labeled &y, const Labels &needed);
  Value arrange(const Labeled &x, const Labels &order) {
    return b.transpose(x.tensor, findLabels(order, x.labels));
  }

private:
  SmallVector<Size> getSizes(const Labels &labels) const {
    return llvm::map_to_vector(
        labels, [&](int64_t label) { return extents.at(label); });
  }
  Labeled takeDiagonal(const Labeled &x, int64_t first, int64_t second);

  Node &node;
  GraphBuilder &b;
  std::map<int64_t, Size> extents;
};
} // namespace

FailureOr<SmallVector<Labeled>>
EinsteinSum::readInputs(ArrayRef<Labels> terms) {
  for (auto [labels, input] : llvm::zip(terms, node.inputs()))
    for (auto [label, size] : llvm::zip(labels, node.sizesOf(input))) {
      Size &extent = extents.try_emplace(label, size).first->second;
      FailureOr<SmallVector<Size>> common =
          node.broadcastShapes({{extent}, {size}});
      if (failed(common))
        return failure();
      extent = common->front();
    }

  SmallVector<Labeled> inputs;
  for (auto [labels, input] : llvm::zip(terms, node.inputs())) {
    FailureOr<Value> whole = node.broadcastTo(input, getSizes(labels));
    if (failed(whole))
      return failure();
    inputs.push_back({*whole, labels});
  }
  return inputs;
}

Labeled EinsteinSum::takeDiagonal(const Labeled &x, int64_t first,
                                  int64_t second) {
  SmallVector<int64_t> order = getOtherAxes({first, second}, rankOf(x.tensor));
  Labels labels =
      llvm::map_to_vector(order, [&](int64_t axis) { return x.labels[axis]; });
  labels.push_back(x.labels[first]);
  order.append({first, second});
  SmallVector<Size> shape = getSizes(labels);
  Size side = shape.back();
  shape.back() = side * side;
  Value flat = b.reshape(b.transpose(x.tensor, order), shape);
  Term offsets = Term::positions(node, side, 0) * Term::ofSize(node, side + 1);
  return {
      b.build<GatherOp>(elementTypeOf(flat), flat, offsets, rankOf(flat) - 1),
      labels};
}

Labeled EinsteinSum::simplify(const Labeled &x, const Labels &needed) {
  for (auto [axis, first] : llvm::enumerate(findLabels(x.labels, x.labels)))
    if (std::cmp_not_equal(axis, first))
      return simplify(takeDiagonal(x, first, static_cast<int64_t>(axis)),
                      needed);
  return {b.reduce(ReductionKind::Sum, x.tensor,
                   findLabels(dropLabels(x.labels, needed), x.labels)),
          keepLabels(x.labels, needed)};
}

Labeled EinsteinSum::multiply(const Labeled &x, const Labeled &y,
                              const Labels &needed) {
  Labels shared = keepLabels(x.labels, y.labels);
  Labels batch = keepLabels(shared, needed);
  Labels summed = dropLabels(shared, needed);
  Labels rows = dropLabels(x.labels, shared);
  Labels columns = dropLabels(y.labels, shared);
  Labels kept = joinLabels({batch, rows, columns});

  Type type = elementTypeOf(x.tensor);
  if (summed.empty() || type.isInteger()) {
    Labels all = joinLabels({kept, summed});
    auto spread = [&](const Labeled &factor) {
      Labels order = keepLabels(all, factor.labels);
      return b.broadcast(arrange(factor, order), findLabels(order, all),
                         getSizes(all));
    };
    return simplify(
        {b.elementwise(ElementwiseKind::Mul, {spread(x), spread(y)}), all},
        needed);
  }

  auto toMatrices = [&](const Labeled &factor, const Labels &down,
                        const Labels &across) {
    SmallVector<Size> shape = getSizes(batch);
    shape.append({product(getSizes(down)), product(getSizes(across))});
    return b.reshape(arrange(factor, joinLabels({batch, down, across})), shape);
  };
  Value left = toMatrices(x, rows, summed);
  Value sums = b.build<MatMulOp>(type, left, toMatrices(y, summed, columns),
                                 Value(), Value());
  return {b.reshape(sums, getSizes(kept)), kept};
}

static LogicalResult importEinsum(Node &node) {
  std::string equation = node.stringAttr("equation", "").str();
  llvm::erase(equation, ' ');
  FailureOr<SmallVector<Labels>> terms =
      parseInputs(node, StringRef(equation).split("->").first);
  if (failed(terms))
    return failure();
  FailureOr<Labels> output = parseOutput(node, equation, joinLabels(*terms));
  if (failed(output))
    return failure();
  EinsteinSum sum(node);
  FailureOr<SmallVector<Labeled>> inputs = sum.readInputs(*terms);
  if (failed(inputs))
    return failure();

  // From left to right, each label is summed as soon as nothing later has it.
  Labeled result;
  for (auto [i, input] : llvm::enumerate(*inputs)) {
    Labels needed = joinLabels(ArrayRef(*terms).drop_front(i + 1));
    needed.append(*output);
    Labeled factor = sum.simplify(input, joinLabels({needed, result.labels}));
    result = i == 0 ? factor : sum.multiply(result, factor, needed);
  }
  return node.define(sum.arrange(result, *output));
}

void q::addEinsumRules(RuleTable &rules) {
  rules["Einsum"] = inFloat32<importEinsum>;
}
