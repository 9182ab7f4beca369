//===- Writer.h - Writes operations as ONNX nodes ---------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPORT_WRITER_H
#define QDIALECT_LIB_EXPORT_WRITER_H

#include "Graph.h"
#include "QDialect/Dialect/IR/Ops.h"

namespace mlir::q {

/// Adds the nodes for each operation to a graph. A size is an int64 tensor of
/// shape [1] there.
class Writer {
public:
  Writer(Graph &graph, MLIRContext *context) : graph(graph), types(context) {}

  int opset() const { return graph.getOpset(); }
  /// The wire of a value that has been written. Null for a null value.
  Wire get(Value value) const { return wires.lookup(value); }
  void set(Value value, Wire wire) { wires[value] = wire; }
  /// The values of the TopK that a `q.sort` has become.
  Wire &sortedValues(Value indices) { return sorted[indices]; }
  /// Says which operation the next nodes stand for.
  void nameAfter(Operation *op) { graph.setOrigin(op); }
  Type getF32Type() { return types.getF32Type(); }
  Type getI64Type() { return types.getI64Type(); }
  Type getI1Type() { return types.getI1Type(); }

  /// A node whose result has the type of its first input.
  Wire add(StringRef opType, ArrayRef<Wire> inputs,
           ArrayRef<OnnxAttr> attrs = {}) {
    return addTyped(inputs.front().type, opType, inputs, attrs);
  }
  Wire addTyped(Type type, StringRef opType, ArrayRef<Wire> inputs,
                ArrayRef<OnnxAttr> attrs = {}) {
    return graph.addNode(opType, inputs, type, attrs).front();
  }
  SmallVector<Wire> addMany(ArrayRef<Type> results, StringRef opType,
                            ArrayRef<Wire> inputs,
                            ArrayRef<OnnxAttr> attrs = {}) {
    return graph.addNode(opType, inputs, results, attrs);
  }
  /// For an operator that only picks among its inputs' values. A small type
  /// that it does not take goes through int8 or float32.
  Wire addSelecting(StringRef opType, ArrayRef<Wire> inputs,
                    ArrayRef<OnnxAttr> attrs = {});
  /// For an operator whose `axes` became an input in `inputOpset`.
  Wire addWithAxes(StringRef opType, Wire input, ArrayRef<int64_t> axes,
                   int inputOpset, ArrayRef<OnnxAttr> attrs = {});
  Wire refuse(Value result, const Twine &problem);

  Wire constant(const Tensor &value, StringRef name = {}) {
    return graph.addInitializer(value, types.getContext(), name);
  }
  /// `value`, which is a form of the constant `original`, under its name.
  Wire constantFor(Value original, const Tensor &value);
  /// A constant of `shape`, all of whose elements are `value`.
  Wire splat(Type type, double value, ArrayRef<int64_t> shape = {});
  Wire ints(ArrayRef<int64_t> values);
  Wire sizes(ArrayRef<OpFoldResult> list);

  Wire cast(Wire input, Type type);
  /// `value` in a narrower `type`, if it was cast from that or is a constant
  /// that fits. Else null.
  Wire findNarrow(Value value, Type type);
  Wire transpose(Wire input, ArrayRef<int64_t> permutation);
  /// `value` with axes of size 1 added.
  Wire unsqueeze(Value value, ArrayRef<int64_t> axes);
  /// The input of `op`, with axes of size 1 where ONNX's broadcasts need them.
  Wire align(BroadcastOp op);

private:
  Graph &graph;
  Builder types;
  DenseMap<Value, Wire> wires;
  DenseMap<Value, Wire> sorted;
  std::map<SmallVector<int64_t>, Wire> lists;
  /// By the original, and the type and shape of the form.
  DenseMap<std::pair<Value, Type>, Wire> constantForms;
};

/// Arithmetic on sizes.
Wire writeScalarOp(Writer &w, Operation *op);

/// One Conv, Gemm or MatMul of `type`, if `value` is a float contraction with
/// or without a bias. Else null.
Wire writeLayer(Writer &w, Value value, Type type);

Wire writeReduction(Writer &w, ReduceOp op, bool keepsAxes);

/// One LayerNormalization, if `op` adds the bias to a norm with a gain. Else
/// null.
Wire writeLayerNorm(Writer &w, ElementwiseOp op);

/// One Relu, Clip, HardSigmoid, LeakyRelu or PRelu, which other tools fuse, if
/// `op` ends such a function. Else null.
Wire writeActivation(Writer &w, ElementwiseOp op);

Wire write(Writer &w, QuantizeOp op);
Wire write(Writer &w, DequantizeOp op);
Wire write(Writer &w, RequantizeOp op);
Wire write(Writer &w, ElementwiseOp op);
Wire write(Writer &w, CastOp op);
Wire write(Writer &w, BitcastOp op);
Wire write(Writer &w, MatMulOp op);
Wire write(Writer &w, ConvOp op);
Wire write(Writer &w, ReduceOp op);
Wire write(Writer &w, PoolOp op);
Wire write(Writer &w, SoftmaxOp op);
Wire write(Writer &w, NormOp op);
Wire write(Writer &w, SortOp op);
Wire write(Writer &w, ScanOp op);
Wire write(Writer &w, ScatterOp op);
Wire write(Writer &w, ConstantOp op);
Wire write(Writer &w, DimOp op);
Wire write(Writer &w, FromSizesOp op);
Wire write(Writer &w, ToSizeOp op);
Wire write(Writer &w, IotaOp op);
Wire write(Writer &w, ReshapeOp op);
Wire write(Writer &w, TransposeOp op);
Wire write(Writer &w, BroadcastOp op);
Wire write(Writer &w, SliceOp op);
Wire write(Writer &w, UpdateOp op);
Wire write(Writer &w, PadOp op);
Wire write(Writer &w, GatherOp op);
Wire write(Writer &w, ConcatOp op);

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPORT_WRITER_H
