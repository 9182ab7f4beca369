//===- CApiTests.cpp - The C API, beyond its example ----------------------===//

#include "QDialect-c/Dialect.h"
#include "QDialect-c/Onnx.h"
#include "QDialect-c/Session.h"
#include "mlir-c/Diagnostics.h"
#include "mlir/CAPI/Support.h"
#include "gmock/gmock.h"

#include <filesystem>

using testing::ElementsAre;
using testing::HasSubstr;

static constexpr llvm::StringLiteral kDifference = R"(
  <ir_version: 10, opset_import: ["" : 21]>
  g (float[n, 2] a, float[n, 2] b) => (float[n, 2] d, bool[n, 2] less) {
    d = Sub(a, b)
    less = Less(a, b)
  })";

static MlirStringRef toC(llvm::StringRef text) { return wrap(text); }

static void appendText(MlirStringRef text, void *string) {
  *static_cast<std::string *>(string) += unwrap(text);
}

namespace {
class CApi : public testing::Test {
protected:
  CApi() {
    auto handler = [](MlirDiagnostic diagnostic, void *string) {
      mlirDiagnosticPrint(diagnostic, appendText, string);
      return mlirLogicalResultSuccess();
    };
    mlirContextAttachDiagnosticHandler(context, handler, &error, nullptr);
  }

  ~CApi() override {
    qdialectSessionDestroy(session);
    qdialectOptionsDestroy(options);
    mlirContextDestroy(context);
  }

  void open(llvm::StringRef bytes) {
    session = qdialectSessionOpenBytes(toC(bytes), options, appendText, &error);
  }

  /// [5, 1] - [2, 3], or nothing if the run fails.
  std::vector<float> subtract(intptr_t numInputs = 2, intptr_t numOutputs = 2,
                              size_t numBytes = 8) {
    float values[] = {5, 1, 2, 3};
    int64_t shape[] = {1, 2};
    QDialectTensor inputs[] = {
        qdialectTensorBorrow(QDialectFloat32, 2, shape, values, numBytes),
        qdialectTensorBorrow(QDialectFloat32, 2, shape, values + 2, 8)};
    QDialectTensor outputs[2] = {};
    std::vector<float> result;
    if (mlirLogicalResultIsSuccess(
            qdialectSessionRun(session, numInputs, inputs, numOutputs, outputs,
                               appendText, &error))) {
      EXPECT_EQ(qdialectTensorGetElementType(outputs[1]), QDialectBool);
      EXPECT_EQ(qdialectTensorGetRank(outputs[0]), 2);
      const auto *data =
          static_cast<const float *>(qdialectTensorGetData(outputs[0]));
      result.assign(data, data + qdialectTensorGetDimSize(outputs[0], 1));
    }
    for (QDialectTensor tensor : {inputs[0], inputs[1], outputs[0], outputs[1]})
      qdialectTensorDestroy(tensor);
    return result;
  }

  std::string error;
  MlirContext context = mlirContextCreate();
  QDialectOptions options = qdialectOptionsCreate();
  QDialectSession session = {nullptr};
};
} // namespace

TEST_F(CApi, LoadsTheDialect) {
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__q__(), context);
  EXPECT_TRUE(mlirContextIsRegisteredOperation(context, toC("q.quantize")));
}

TEST_F(CApi, DescribesInputsAndOutputs) {
  open(kDifference);
  ASSERT_EQ(error, "");
  EXPECT_EQ(qdialectSessionGetNumInputs(session), 2);
  EXPECT_EQ(qdialectSessionGetNumOutputs(session), 2);
  QDialectTensorSpec b = qdialectSessionGetInput(session, 1);
  EXPECT_EQ(unwrap(qdialectTensorSpecGetName(b)), "b");
  EXPECT_EQ(qdialectTensorSpecGetRank(b), 2);
  EXPECT_EQ(qdialectTensorSpecGetDimSize(b, 0), -1);
  EXPECT_EQ(unwrap(qdialectTensorSpecGetDimName(b, 0)), "n");
  EXPECT_EQ(qdialectTensorSpecGetDimSize(b, 1), 2);
  EXPECT_EQ(
      qdialectTensorSpecGetElementType(qdialectSessionGetOutput(session, 1)),
      QDialectBool);
  EXPECT_TRUE(qdialectTensorSpecIsNull(qdialectSessionGetInput(session, 2)));
  EXPECT_TRUE(qdialectTensorSpecIsNull(qdialectSessionGetOutput(session, -1)));
}

TEST_F(CApi, TakesOptions) {
  qdialectOptionsSetTarget(options, toC("gfx942"));
  qdialectOptionsSetEmulate(options, true);
  qdialectOptionsAddShape(options, toC("n=1"));
  qdialectOptionsSetCompileCache(options, toC("kept"));
  open(kDifference);
  ASSERT_EQ(error, "");
  EXPECT_EQ(
      qdialectTensorSpecGetDimSize(qdialectSessionGetInput(session, 0), 0), 1);
  EXPECT_THAT(subtract(), ElementsAre(3, -2));
  EXPECT_FALSE(std::filesystem::is_empty("kept"));
}

TEST_F(CApi, PassesWarningsOn) {
  std::string warning;
  qdialectOptionsSetWarningCallback(options, appendText, &warning);
  qdialectOptionsSetTarget(options, toC("evaluator"));
  open(R"(<ir_version: 10, opset_import: ["" : 12]>
          g (bfloat16[2] x) => (y) { y = Neg(x) })");
  EXPECT_THAT(warning, HasSubstr("taking bfloat16 wherever float may be"));
}

TEST_F(CApi, RefusesToOpen) {
  open("nonsense");
  EXPECT_TRUE(qdialectSessionIsNull(session));
  EXPECT_THAT(error, HasSubstr("not an ONNX model"));
  qdialectOptionsSetThreads(options, -1);
  open(kDifference);
  EXPECT_THAT(error, HasSubstr("expected 0 or more threads, got -1"));
}

TEST_F(CApi, RefusesToRun) {
  open(kDifference);
  subtract(/*numInputs=*/1);
  EXPECT_THAT(error, HasSubstr("expected 2 inputs, got 1"));
  subtract(2, /*numOutputs=*/1);
  EXPECT_THAT(error, HasSubstr("expected room for 2 outputs, got 1"));
  subtract(2, 2, /*numBytes=*/4);
  EXPECT_THAT(error,
              HasSubstr("input 'a': expected float32[n, 2], got a null"));
  EXPECT_THAT(subtract(), ElementsAre(3, -2));

  int64_t negative = -1;
  EXPECT_TRUE(qdialectTensorIsNull(
      qdialectTensorBorrow(QDialectInt8, 1, &negative, nullptr, 0)));
  constexpr QDialectElementType kString = 8;
  EXPECT_TRUE(qdialectTensorIsNull(
      qdialectTensorBorrow(kString, 0, nullptr, &negative, 8)));
}

TEST_F(CApi, ExportsWhatItImports) {
  MlirStringRef shape = toC("n=1");
  MlirModule module = qdialectImportOnnx(context, toC(kDifference), 1, &shape);
  std::string bytes;
  qdialectExportOnnx(module, /*opset=*/0, appendText, &bytes);
  qdialectExportOnnxFile(module, /*opset=*/18, toC("exported.onnx"));
  ASSERT_EQ(error, "");
  EXPECT_EQ(std::filesystem::file_size("exported.onnx"), bytes.size());
  open(bytes);
  EXPECT_EQ(
      qdialectTensorSpecGetDimSize(qdialectSessionGetInput(session, 0), 0), 1);
  EXPECT_THAT(subtract(), ElementsAre(3, -2));

  EXPECT_TRUE(mlirLogicalResultIsFailure(
      qdialectExportOnnxFile(module, /*opset=*/1, toC("refused.onnx"))));
  EXPECT_THAT(error, HasSubstr("opset"));
  EXPECT_FALSE(std::filesystem::exists("refused.onnx"));
  mlirModuleDestroy(module);
}

TEST_F(CApi, ReportsAFailedImportToTheContext) {
  EXPECT_TRUE(mlirModuleIsNull(
      qdialectImportOnnxFile(context, toC("absent.onnx"), 0, nullptr)));
  EXPECT_THAT(error, HasSubstr("absent.onnx: "));
}

TEST_F(CApi, CompilesToAFile) {
  MlirModule module = qdialectImportOnnx(context, toC(kDifference), 0, nullptr);
  qdialectCompileModule(module, toC("difference.so"), options, appendText,
                        &error);
  qdialectExportOnnxFile(module, /*opset=*/0, toC("difference.onnx"));
  mlirModuleDestroy(module);
  qdialectCompileFile(toC("difference.onnx"), toC("object.o"), options,
                      appendText, &error);
  session = qdialectSessionOpenFile(toC("difference.so"), options, appendText,
                                    &error);
  ASSERT_EQ(error, "");
  EXPECT_THAT(subtract(), ElementsAre(3, -2));
  EXPECT_TRUE(std::filesystem::exists("object.h"));
}
