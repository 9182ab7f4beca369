//===- ProtoMutator.cpp - Changes fields of a model -----------------------===//

#include "ProtoMutator.h"

#include <cmath>
#include <functional>
#include <random>

using google::protobuf::RepeatedField;
using google::protobuf::RepeatedPtrField;

namespace {
/// Lists the changes that a model allows, and then makes one of them.
class Mutator {
public:
  Mutator(llvm::ArrayRef<llvm::StringRef> operators, unsigned seed)
      : operators(operators), random(seed) {}

  void run(onnx::ModelProto &model) {
    visit(*model.mutable_graph());
    visit(*model.mutable_opset_import());
    visit(*model.mutable_functions());
    pick(changes)();
  }

private:
  int below(int limit) { return static_cast<int>(random() % limit); }

  template <typename List>
  typename List::value_type pick(const List &list) {
    return list[below(static_cast<int>(list.size()))];
  }

  int64_t vary(int64_t number) {
    static constexpr std::array<int64_t, 14> kEdges = {
        0,         -1,        1,         255,          65536,
        1 << 24,   INT32_MAX, INT32_MIN, 1LL << 32,    1LL << 47,
        1LL << 62, INT64_MAX, INT64_MIN, INT64_MIN + 1};
    if (below(2))
      return pick(kEdges);
    return below(2) ? below(12) - 4 : number / 2 + below(5);
  }

  float vary(float) {
    static constexpr std::array<float, 12> kEdges = {
        0, -1, 0.5, 1, 3, 33, 1e-45, 1e9, 1e19, -3e38, INFINITY, NAN};
    return pick(kEdges);
  }

  int32_t pickType() { return below(onnx::TensorProto::DataType_MAX + 2); }

  template <typename Change>
  void offer(Change change) {
    changes.emplace_back(change);
  }

  template <typename List>
  void visitList(List &list) {
    for (auto &element : list)
      visit(element);
    if (list.empty())
      return;
    offer([&] {
      int at = below(list.size());
      if (int choice = below(3); choice == 0)
        list.erase(list.begin() + at);
      else if (choice == 1)
        list.SwapElements(at, below(list.size()));
      else
        list.Add(typename List::value_type(list[at]));
    });
  }

  template <typename T>
  void visit(RepeatedField<T> &list) {
    visitList(list);
  }

  template <typename T>
  void visit(RepeatedPtrField<T> &list) {
    visitList(list);
  }

  void visit(int64_t &number) {
    offer([&] { number = vary(number); });
  }

  void visit(float &number) {
    offer([&] { number = vary(number); });
  }

  void visit(std::string &name) {
    names.push_back(name);
    offer([&] { name = pick(names); });
  }

  /// Gives it as many elements as its shape asks for, if that is few.
  void refill(onnx::TensorProto &tensor) {
    double count = 1;
    for (int64_t size : tensor.dims())
      count *= static_cast<double>(size);
    if (!(count >= 0 && count <= 256))
      return;
    tensor.clear_raw_data();
    auto size = static_cast<int>(count);
    if (tensor.data_type() == onnx::TensorProto::FLOAT)
      tensor.mutable_float_data()->resize(size, vary(1.0F));
    else if (tensor.data_type() == onnx::TensorProto::INT64)
      tensor.mutable_int64_data()->resize(size, vary(int64_t{1}));
    else
      tensor.mutable_int32_data()->resize(size, below(4));
  }

  void visit(onnx::TensorProto &tensor) {
    visit(*tensor.mutable_dims());
    if (tensor.float_data_size() + tensor.int64_data_size() <= 8) {
      visit(*tensor.mutable_int64_data());
      visit(*tensor.mutable_float_data());
    }
    offer([&] { refill(tensor); });
    offer([&] {
      if (below(2) || tensor.dims().empty())
        tensor.add_dims(below(3));
      else
        tensor.mutable_dims()->RemoveLast();
      refill(tensor);
    });
    offer([&] {
      tensor.set_data_type(pickType());
      refill(tensor);
    });
  }

  void visit(onnx::SparseTensorProto &tensor) {
    visit(*tensor.mutable_dims());
    visit(*tensor.mutable_indices());
    visit(*tensor.mutable_values());
  }

  void visit(onnx::TensorShapeProto::Dimension &dim) {
    offer([&] { dim.set_dim_value(vary(dim.dim_value())); });
    offer([&] { dim.set_dim_param(below(2) ? "N" : ""); });
  }

  void visit(onnx::ValueInfoProto &value) {
    names.push_back(value.name());
    if (!value.type().has_tensor_type())
      return;
    auto &type = *value.mutable_type()->mutable_tensor_type();
    offer([&] { type.set_elem_type(pickType()); });
    if (type.has_shape())
      visit(*type.mutable_shape()->mutable_dim());
  }

  void visit(onnx::AttributeProto &attribute) {
    visit(*attribute.mutable_ints());
    visit(*attribute.mutable_floats());
    if (attribute.has_i())
      offer([&] { attribute.set_i(vary(attribute.i())); });
    if (attribute.has_f())
      offer([&] { attribute.set_f(vary(attribute.f())); });
    if (attribute.has_s())
      visit(*attribute.mutable_s());
    if (attribute.has_t())
      visit(*attribute.mutable_t());
    if (attribute.has_g())
      visit(*attribute.mutable_g());
  }

  void visit(onnx::NodeProto &node) {
    visit(*node.mutable_input());
    visit(*node.mutable_attribute());
    offer([&] { node.add_input(pick(names)); });
    offer([&] { node.add_output("extra"); });
    offer([&] {
      auto [domain, name] = pick(operators).rsplit('.');
      node.set_domain(name.empty() ? "" : domain.str());
      node.set_op_type((name.empty() ? domain : name).str());
    });
  }

  void visit(onnx::GraphProto &graph) {
    visit(*graph.mutable_input());
    visit(*graph.mutable_initializer());
    visit(*graph.mutable_sparse_initializer());
    visit(*graph.mutable_node());
    offer([&] { graph.add_output()->set_name(pick(names)); });
  }

  void visit(onnx::OperatorSetIdProto &opset) {
    offer([&] { opset.set_version(below(30)); });
  }

  void visit(onnx::FunctionProto &function) {
    visit(*function.mutable_input());
    visit(*function.mutable_output());
    visit(*function.mutable_node());
  }

  llvm::ArrayRef<llvm::StringRef> operators;
  std::mt19937 random;
  std::vector<std::function<void()>> changes;
  std::vector<std::string> names = {""};
};
} // namespace

void mutateModel(onnx::ModelProto &model,
                 llvm::ArrayRef<llvm::StringRef> operators, unsigned seed) {
  Mutator(operators, seed).run(model);
}
