//===- SessionTests.cpp - The session as C++ callers see it ---------------===//

#include "QDialect/Compiler/Session.h"

#include "QDialect/Compiler/Executable.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FileSystem.h"
#include "gmock/gmock.h"

#include <thread>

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

TEST(Session, GivesOverlappingRunsTheirOwnResults) {
  Session session = openText(kRunningSum, {.threads = 2});
  constexpr int64_t kCount = 4096;
  std::vector<std::jthread> callers;
  for (double value : {1, 2, 3, 4})
    callers.emplace_back([&, value] {
      Tensor x = makeVector(std::vector(kCount, value));
      for (int i = 0; i < 500; ++i)
        ASSERT_EQ(cantFail(session.run({{"x", x}, {"past", x}}))[0].getFloat(0),
                  2 * kCount * value);
    });
}

TEST(Session, CompilesOnceUnlessItHasPassesOfItsOwn) {
  SmallString<64> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("compile-cache", folder));
  bool hasCompiled = false;
  SessionOptions options{.compileCache = folder.str().str(),
                         .observe = [&](PassManager &) { hasCompiled = true; }};
  auto compiles = [&] {
    openText(kRunningSum, options);
    return std::exchange(hasCompiled, false);
  };
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  options.optimize = false;
  EXPECT_TRUE(compiles());
  options.addPasses = [](OpPassManager &) {};
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}

TEST(Executable, SharesCodeThatOutlivesTheFirst) {
  std::optional<Executable> first =
      cantFail(Executable::open(llvm::MemoryBufferRef(kRunningSum, "")));
  Executable second = cantFail(first->share(/*threads=*/1));
  Tensor x = makeVector({1, 2});
  auto borrowed = cantFail(second.runAndBorrow({x, x}));
  cantFail(first->run({makeVector({7, 8}), x}));
  first.reset();
  EXPECT_EQ(borrowed[0].getFloat(0), 6);
  EXPECT_EQ(cantFail(second.run({x, makeVector({4})}))[0].getFloat(0), 7);
}
