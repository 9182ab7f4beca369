//===- Rules.h - The table of import rules ----------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_RULES_H
#define QDIALECT_LIB_IMPORT_RULES_H

#include "QDialect/Support/ElementType.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::q {

class Node;

constexpr StringLiteral kQonnxDomain = "qonnx.custom_op.general";

/// Where another domain's operator borrows a rule, it means the newest form.
constexpr int kBorrowedOpset = 21;

/// One function imports every version of an operator.
using ImportFunction = LogicalResult (*)(Node &);

// Sets of element types, for `Rule::takes`.
using TypeFilter = bool (*)(Type);
bool isAnyType(Type type);
/// Of the types that have arithmetic.
bool isNumber(Type type);
bool isFloat(Type type);
bool isFloat32(Type type);
/// Of 16 or 32 bits.
bool isReal(Type type);
bool isByte(Type type);

struct Rule {
  Rule(ImportFunction import = nullptr, TypeFilter takes = isAnyType,
       StringRef limits = {})
      : import(import), takes(takes), limits(limits) {}

  /// A rule that spells out a quantizer's formula in float operations.
  static Rule forQuantizer(ImportFunction import,
                           TypeFilter takes = isFloat32) {
    Rule rule(import, takes);
    rule.isQuantizer = true;
    return rule;
  }

  Rule &withDataAt(size_t input) {
    dataInput = input;
    return *this;
  }

  /// For an operator that a producer puts in the default domain, though no
  /// opset has it.
  Rule &withoutSchema() {
    hasSchema = false;
    return *this;
  }

  ImportFunction import;
  /// The types of the data input, among those that a schema allows.
  TypeFilter takes;
  /// What else is not supported, for the manual.
  StringRef limits;
  size_t dataInput = 0;
  bool isQuantizer = false;
  bool hasSchema = true;
};

/// By `getRuleName`.
using RuleTable = llvm::StringMap<Rule>;
const RuleTable &getRules();

bool isDefaultDomain(StringRef domain);

/// The operator, after "domain." for any domain but the default. A domain with
/// several names goes by its current one.
std::string getRuleName(StringRef domain, StringRef opType);

void addAttentionRules(RuleTable &rules);
void addAxisRules(RuleTable &rules);
void addBlockedMatMulRules(RuleTable &rules);
void addCacheRules(RuleTable &rules);
void addControlRules(RuleTable &rules);
void addContractionRules(RuleTable &rules);
void addConvolutionRules(RuleTable &rules);
void addDataRules(RuleTable &rules);
void addDeterminantRules(RuleTable &rules);
void addEinsumRules(RuleTable &rules);
void addFinnRules(RuleTable &rules);
void addFunctionRules(RuleTable &rules);
void addFusedRules(RuleTable &rules);
void addGridRules(RuleTable &rules);
void addGroupQueryRules(RuleTable &rules);
void addIndexRules(RuleTable &rules);
void addLayerNormRules(RuleTable &rules);
void addMultiHeadRules(RuleTable &rules);
void addNGramRules(RuleTable &rules);
void addNormalizationRules(RuleTable &rules);
void addOperatorFormRules(RuleTable &rules);
void addPadRules(RuleTable &rules);
void addPointwiseRules(RuleTable &rules);
void addPoolRules(RuleTable &rules);
void addPositionRules(RuleTable &rules);
void addQonnxRules(RuleTable &rules);
void addQuantizationRules(RuleTable &rules);
void addQuarkRules(RuleTable &rules);
void addRecurrentRules(RuleTable &rules);
void addResizeRules(RuleTable &rules);
void addRotaryRules(RuleTable &rules);
void addSelectionRules(RuleTable &rules);
void addShapeRules(RuleTable &rules);
void addSharedExponentRules(RuleTable &rules);
void addSignalRules(RuleTable &rules);
void addSliceRules(RuleTable &rules);
void addWrappedOperatorRules(RuleTable &rules);

/// For the operators that have a function body and no rule yet.
void addBodyRules(RuleTable &rules);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_RULES_H
