//===- Protos.cpp - Parses ONNX's messages --------------------------------===//

#include "Protos.h"

#include "QDialect/Support/Error.h"
#include "onnx/defs/parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

NodeId q::identify(const onnx::NodeProto &node) {
  bool isNamed = !node.name().empty() || node.output().empty();
  return {isNamed ? node.name() : node.output(0), node.op_type()};
}

void q::walkNodes(const NodeList &nodes,
                  function_ref<void(const onnx::NodeProto &)> visit) {
  for (const onnx::NodeProto &node : nodes) {
    visit(node);
    for (const onnx::AttributeProto &attribute : node.attribute())
      if (attribute.has_g())
        walkNodes(attribute.g().node(), visit);
  }
}

std::string q::joinLines(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

bool q::parseBinary(StringRef contents, google::protobuf::MessageLite &to) {
  return llvm::isInt<32>(std::ssize(contents)) &&
         to.ParseFromArray(contents.data(), static_cast<int>(contents.size()));
}

static llvm::Error parseText(StringRef contents, onnx::ModelProto &model) {
  std::string text = contents.str();
  std::string problem;
  try {
    onnx::OnnxParser parser(text.c_str());
    onnx::Common::Status status = parser.Parse(model);
    if (status.IsOK() && parser.EndOfInput())
      return llvm::Error::success();
    problem = status.IsOK() ? "text follows the model" : status.ErrorMessage();
  } catch (const std::exception &exception) {
    problem = exception.what();
  }
  return makeError("not an ONNX model in binary or text form: {0}",
                   StringRef(joinLines(problem)).take_front(300));
}

llvm::Error q::parseModel(StringRef contents, onnx::ModelProto &model) {
  contents.consume_front("\xEF\xBB\xBF"); // The byte order mark of UTF-8.
  if (contents.trim().empty())
    return makeError("not an ONNX model: the file is empty");
  // A binary model starts with field tags, which are control characters.
  bool isText = llvm::none_of(contents.take_front(256), [](unsigned char c) {
    return c < ' ' && !llvm::isSpace(static_cast<char>(c));
  });
  if (isText)
    return parseText(contents, model);
  if (!parseBinary(contents, model) || !model.has_graph())
    return makeError("not an ONNX model, or a truncated or damaged one");
  return llvm::Error::success();
}

std::string q::getOnnxName(int64_t code) {
  if (!llvm::isInt<32>(code) ||
      !onnx::TensorProto::DataType_IsValid(static_cast<int>(code)))
    return std::to_string(code);
  return StringRef(onnx::TensorProto::DataType_Name(static_cast<int>(code)))
      .lower();
}
