//===- SessionTests.cpp - The session as C++ callers see it ---------------===//

#include "QDialect/Compiler/Session.h"

#include "gmock/gmock.h"

using namespace mlir;
using namespace mlir::q;

using testing::ElementsAre;
using testing::HasSubstr;

static constexpr StringLiteral kRunningSum = R"(
  <ir_version: 10, opset_import: ["" : 21]>
  g (float[n] x, float[p] past) => (float[1] sum, float[t] present) {
    present = Concat<axis = 0>(past, x)
    sum = ReduceSum(present)
  })";

static Session openText(StringRef text, const SessionOptions &options = {}) {
  return cantFail(Session::open(llvm::MemoryBufferRef(text, ""), options));
}

static Tensor makeVector(ArrayRef<double> values) {
  return Tensor::fromFloats(ElementType::F32, std::ssize(values), values);
}

TEST(Session, TakesInputsByName) {
  Session session = openText(kRunningSum);
  Tensor x = makeVector({3, 4});
  auto outputs = cantFail(
      session.run({{"past", makeVector({1, 2})}, {"x", x}}, {"present"}));
  ASSERT_EQ(outputs.size(), 1U);
  EXPECT_THAT(outputs[0].getFloats(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(toString(session.run({{"x", x}, {"x", x}}).takeError()),
              HasSubstr("input 'x' is given twice"));
}

TEST(Session, KeepsACacheThatOutlivesIt) {
  std::unique_ptr<Cache> cache;
  {
    SessionOptions options;
    options.caches.emplace();
    Session session = openText(kRunningSum, options);
    cache = cantFail(session.createCache(/*capacity=*/8));
    for (double sum : {3, 6}) {
      auto outputs = session.run({{"x", makeVector({1, 2})}}, {}, cache.get());
      EXPECT_EQ(cantFail(std::move(outputs))[0].getFloat(0), sum);
    }
  }
  EXPECT_THAT(cantFail(cache->read("past")).getFloats(),
              ElementsAre(1, 2, 1, 2));
}

TEST(Session, ReadsNoFurtherThanItsBuffer) {
  StringRef text = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {"
                   "  return %x : tensor<2xf32>"
                   "}!";
  EXPECT_EQ(openText(text.drop_back()).getInputs()[0].describe(), "float32[2]");
}
