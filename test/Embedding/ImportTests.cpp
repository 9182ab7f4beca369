//===- ImportTests.cpp - The importer as another project sees it ----------===//

#include "QDialect/Compiler/Session.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Import/Import.h"
#include "QDialect/Import/ImportRule.h"
#include "QDialect/Support/Files.h"
#include "gmock/gmock.h"

using namespace mlir;
using namespace mlir::q;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

static std::string makeModel(StringRef nodes, StringRef functions = "") {
  return (R"(<ir_version: 10, opset_import: ["" : 21, "com.acme" : 3, "f" : 1]>
             g (float[n] x) => (y) <float two = {2}> {)" +
          nodes + "}" + functions)
      .str();
}

/// Runs the model on [1, 2] with `rule` for com.acme.Op.
static llvm::Expected<SmallVector<double>> runWith(const ImportRule &rule,
                                                   const std::string &model) {
  SessionOptions options{.target = "evaluator"};
  options.registerExtensions = [&](DialectRegistry &registry) {
    addImportRule(registry, "com.acme", "Op", rule);
  };
  auto session = Session::open(llvm::MemoryBufferRef(model, ""), options);
  if (!session)
    return session.takeError();
  Tensor x = Tensor::fromFloats(ElementType::F32, 2, {1, 2});
  return cantFail(session->run({{"x", x}}))[0].getFloats();
}

static std::string getRefusal(const ImportRule &rule, StringRef nodes) {
  return toString(runWith(rule, makeModel(nodes)).takeError());
}

static LogicalResult addToInput(ImportNode &node, double amount) {
  if (failed(node.checkInputs(1, /*optional=*/1)))
    return failure();
  return node.define(node.getBuilder().elementwise(ElementwiseKind::Add,
                                                   node.getInput(0), amount));
}

static LogicalResult addOpset(ImportNode &node) {
  return addToInput(node, node.getOpset());
}

TEST(ImportRule, ReadsAttributesAndConstants) {
  auto rule = [](ImportNode &node) {
    EXPECT_EQ(NodeId::get(node.getLoc())->name, "first");
    EXPECT_EQ(node.getNumOutputs(), 2U);
    EXPECT_EQ(node.getIntAttr("i", 0), 7);
    EXPECT_EQ(node.getIntAttr("absent", 9), 9);
    EXPECT_EQ(node.getFloatAttr("f", 0), 0.5);
    EXPECT_EQ(node.getStringAttr("s", ""), "text");
    EXPECT_THAT(node.getIntsAttr("is"), ElementsAre(1, 2));
    EXPECT_THAT(node.getFloatsAttr("fs"), ElementsAre(1.5));
    EXPECT_THAT(node.getStringsAttr("ss"), ElementsAre("a", "b"));
    EXPECT_THAT(node.getTensorAttr("t")->getInts(), ElementsAre(4));
    EXPECT_TRUE(node.hasAttr("hint"));
    node.ignoreAttr("hint");
    return addToInput(node, node.getConstantInput(1)->getFloat(0));
  };
  std::string model = makeModel(R"(
    [first] y, unread = com.acme.Op<i = 7, f = 0.5, s = "text", is = [1, 2],
      fs = [1.5], ss = ["a", "b"], t = int64[1] {4}, hint = 1>(x, two))");
  EXPECT_THAT(cantFail(runWith(rule, model)), ElementsAre(3, 4));
}

TEST(ImportRule, Broadcasts) {
  auto rule = [](ImportNode &node) {
    FailureOr<SmallVector<Value>> both = node.broadcast(node.getInputs());
    return node.define(
        node.getBuilder().elementwise(ElementwiseKind::Mul, *both));
  };
  EXPECT_THAT(cantFail(runWith(rule, makeModel("y = com.acme.Op(two, x)"))),
              ElementsAre(2, 4));
}

TEST(ImportRule, AppliesInSubgraphsAndFunctionsWithTheirOpset) {
  std::string model = makeModel(
      R"(three = Constant<value = int64 {3}>()
         looped = Loop(three, "", x) <body = b (int64 i, bool c, s) => (c, t) {
           t = com.acme.Op(s)
         }>
         y = f.Call(looped))",
      R"(<domain: "f", opset_import: ["com.acme" : 100]>
         Call (a) => (b) { b = com.acme.Op(a) })");
  EXPECT_THAT(cantFail(runWith(addOpset, model)), ElementsAre(110, 111));
}

TEST(ImportRule, ComesBeforeAFunctionOfTheModel) {
  std::string model = makeModel("y = com.acme.Op(x)",
                                R"(<domain: "com.acme", opset_import: ["" : 21]>
                                   Op (a) => (b) { b = Neg(a) })");
  EXPECT_THAT(cantFail(runWith(addOpset, model)), ElementsAre(4, 5));
}

TEST(ImportRule, IsNotListedAsUnsupported) {
  std::string message =
      getRefusal(addOpset, "a = com.acme.Op(x) y = com.acme.Other(a)");
  EXPECT_THAT(message, HasSubstr("unsupported operator com.acme.Other"));
  EXPECT_THAT(message, Not(HasSubstr("com.acme.Op")));
}

TEST(ImportRule, BelongsToItsContextWhereTheLastOneCounts) {
  std::string model = makeModel("y = Neg(x)");
  auto import = [&](MLIRContext &context) {
    return toString(importOnnx({model, ""}, &context).takeError());
  };
  auto append = [](MLIRContext &context, StringRef message) {
    DialectRegistry registry;
    addImportRule(registry, "", "Neg", [=](ImportNode &node) -> LogicalResult {
      return node.emitError() << message;
    });
    context.appendDialectRegistry(registry);
  };
  MLIRContext context;
  append(context, "first");
  EXPECT_EQ(import(context), "node 'y' (Neg): first");
  append(context, "second");
  EXPECT_EQ(import(context), "node 'y' (Neg): second");
  MLIRContext other;
  EXPECT_EQ(import(other), "");
}

TEST(ImportRule, RefusesABadNode) {
  EXPECT_EQ(getRefusal(addOpset, "y = com.acme.Op()"),
            "node 'y' (Op): input 0 is missing");
  EXPECT_THAT(getRefusal(addOpset, "y = com.acme.Op(x, x, x)"),
              HasSubstr("expected at most 2 inputs, got 3"));
  EXPECT_THAT(getRefusal(addOpset, "y = com.acme.Op<a = 1>(x)"),
              HasSubstr("attribute 'a' is not supported"));
  EXPECT_THAT(getRefusal(addOpset, "z, y = com.acme.Op(x)"),
              HasSubstr("output 'y' of node 'z' (Op) is not supported"));

  auto readsFloat = [](ImportNode &node) {
    return addToInput(node, node.getFloatAttr("a", 0));
  };
  EXPECT_THAT(getRefusal(readsFloat, "y = com.acme.Op<a = 1>(x)"),
              HasSubstr("expected attribute 'a' to be of type float, got int"));
  auto readsTensor = [](ImportNode &node) -> LogicalResult {
    return node.getTensorAttr("t");
  };
  EXPECT_THAT(getRefusal(readsTensor, "y = com.acme.Op(x)"),
              HasSubstr("attribute 't' is missing"));
  EXPECT_THAT(getRefusal(readsTensor, "y = com.acme.Op<t = 1>(x)"),
              HasSubstr("to be of type tensor, got int"));
  auto readsConstant = [](ImportNode &node) -> LogicalResult {
    return node.getConstantInput(1);
  };
  EXPECT_THAT(getRefusal(readsConstant, "y = com.acme.Op(x)"),
              HasSubstr("input 1 is missing"));
  EXPECT_THAT(getRefusal(readsConstant, "y = com.acme.Op(x, x)"),
              HasSubstr("input 'x' must be known at compile time"));
}

TEST(ImportRule, RefusesABadRule) {
  auto refuse = [](const ImportRule &rule) {
    return getRefusal(rule, "y = com.acme.Op(x, two)");
  };
  EXPECT_THAT(refuse([](ImportNode &) { return failure(); }),
              HasSubstr("its import rule failed without a message"));
  EXPECT_THAT(refuse([](ImportNode &node) {
                GraphBuilder &b = node.getBuilder();
                return node.define(
                    b.getDim(node.getInput(0), 0).materialize(b));
              }),
              HasSubstr("expected the rule to make output 0 a ranked tensor"));
  EXPECT_THAT(refuse([](ImportNode &node) {
                Value x = node.getInput(0);
                return node.define(node.getBuilder().elementwise(
                    ElementwiseKind::And, {x, x}));
              }),
              HasSubstr("node 'y' (Op): 'q.elementwise' op"));
}

TEST(Import, ReturnsAllTensors) {
  MLIRContext context;
  std::string model = makeModel("b = Mul(x, two) a = Neg(b) y = Abs(a)");
  auto module = cantFail(importOnnxWithAllTensors({model, ""}, &context));
  Signature signature =
      cantFail(Signature::get(module->lookupSymbol<func::FuncOp>("main")));
  EXPECT_THAT(
      llvm::map_to_vector(signature.outputs, std::mem_fn(&TensorSpec::name)),
      ElementsAre("y", "a", "b", "two", "x"));
}

TEST(Import, MapsEachExternalFileOnce) {
  for (StringRef name : {"a.bin", "b.bin"})
    cantFail(writeFile(name, [&](raw_ostream &os) {
      os << name;
      return llvm::Error::success();
    }));
  StringRef model = R"(<ir_version: 10, opset_import: ["" : 21]>
    g (bool c) => (y) <uint8[5] u = ["location": "b.bin"],
                       uint8[5] v = ["location": "b.bin"]> {
      y = If(c) <else_branch = e () => (v) {},
                 then_branch = t () => (w) <uint8[5] w = ["location": "a.bin"]> {}>
    })";
  auto files = cantFail(mapExternalData({model, "model.onnxtxt"}));
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[0]->getBuffer(), "a.bin");
  EXPECT_EQ(files[1]->getBuffer(), "b.bin");
  EXPECT_THAT(toString(mapExternalData({model, ""}).takeError()),
              HasSubstr("external data 'a.bin'"));
}
