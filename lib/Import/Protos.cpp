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

/// What a file is that people often take for a model, or "".
static StringRef recognizeOtherFile(StringRef contents) {
  static constexpr std::pair<StringRef, StringRef> kKinds[] = {
      {"version https://git-lfs",
       "a Git LFS pointer; `git lfs pull` fetches the model"},
      {"<!doctype html", "a web page; download the raw file instead"},
      {"<html", "a web page; download the raw file instead"},
      {"<?xml", "XML, such as a server's error message"},
      {"{\"", "JSON, such as a server's error message"},
      {"PK\3\4", "a zip archive or a PyTorch checkpoint"},
      {"\x1f\x8b", "a gzip archive"},
      {"\xfd"
       "7zXZ",
       "an xz archive"},
      {"\x28\xb5\x2f\xfd", "a zstd archive"},
      {"GGUF", "a GGUF file"},
      {"\x93NUMPY", "a NumPy array"}};
  for (auto [start, kind] : kKinds)
    if (contents.ltrim().starts_with_insensitive(start))
      return kind;
  return contents.substr(257).starts_with("ustar") ? "a tar archive"
         : contents.substr(4).starts_with("ORTM")
             ? "in ONNX Runtime's own format"
             : "";
}

/// ONNX's parser recurses without a limit. Brackets in strings count too.
static bool nestsTooDeeply(StringRef text) {
  constexpr int kMaxOpenBrackets = 500;
  int open = 0;
  return llvm::any_of(text, [&](char c) {
    open += c == '(' || c == '{';
    open -= open > 0 && (c == ')' || c == '}');
    return open > kMaxOpenBrackets;
  });
}

static llvm::Error parseText(StringRef contents, onnx::ModelProto &model) {
  if (nestsTooDeeply(contents))
    return makeError("the model's text nests too deeply");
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
  if (!isText && parseBinary(contents, model) && model.has_graph())
    return llvm::Error::success();
  if (StringRef kind = recognizeOtherFile(contents); !kind.empty())
    return makeError("not an ONNX model: this is {0}", kind);
  if (isText)
    return parseText(contents, model);
  if (!llvm::isInt<32>(std::ssize(contents)))
    return makeError("an ONNX file has less than 2 GiB; a larger model keeps "
                     "its weights as external data");
  return makeError("not an ONNX model, or a truncated or damaged one, or its "
                   "subgraphs nest more than 30 deep");
}

std::string q::getOnnxName(int64_t code) {
  if (!llvm::isInt<32>(code) ||
      !onnx::TensorProto::DataType_IsValid(static_cast<int>(code)))
    return std::to_string(code);
  return StringRef(onnx::TensorProto::DataType_Name(static_cast<int>(code)))
      .lower();
}
