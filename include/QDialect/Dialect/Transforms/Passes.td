//===- Passes.td - Passes from q to q ----------------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def FoldConstantsPass : Pass<"q-fold-constants", "::mlir::func::FuncOp"> {
  let summary = "Evaluates operations whose operands are constants";
  let description = [{
    Exact. A result much larger than the constants it comes from stays unfolded,
    and so does every `q.dequantize` and `q.broadcast`: later passes match them,
    and kernels compute them for free.
  }];
}

def SinkDequantizePass : Pass<"q-sink-dequantize", "::mlir::func::FuncOp"> {
  let summary = "Moves data as integers rather than as floats";
  let description = [{
    Exact. Moves `q.dequantize` below, and `q.quantize` above, the operations
    that only move or select elements, and removes the pairs that then meet with
    equal parameters.
  }];
}

def FuseQuantizedPass : Pass<"q-fuse-quantized", "::mlir::func::FuncOp"> {
  let summary = "Turns contractions of dequantized values into integer ones";
  let description = [{
    Rounding. A contraction of two dequantized operands becomes an integer one,
    an integer bias at the product's scale joins the sum, and a `q.quantize` of
    the result becomes a `q.requantize`. Each step checks its premises, that no
    sum can overflow among them, and otherwise leaves the graph alone.
  }];
}

def ChannelsLastPass : Pass<"q-channels-last", "::mlir::func::FuncOp"> {
  let summary = "Runs convolutions and pools with channels as the last axis";
  let description = [{
    Exact, but for the order in which floats add up. The new layout spreads
    forward through every operation that can take it, so that transposes remain
    only where it starts and ends.
  }];
}

def FlipSignsPass : Pass<"q-flip-signs", "::mlir::func::FuncOp"> {
  let summary = "Makes 8-bit activations unsigned and weights signed";
  let description = [{
    Exact. Adding 128 to stored values and to their zero point changes no real
    value. The flip starts at the operation that quantizes, so it costs nothing,
    and gives contractions the signs that byte dot instructions take.
  }];
}

def FoldZeroPointsPass : Pass<"q-fold-zero-points", "::mlir::func::FuncOp"> {
  let summary = "Takes zero points out of contractions";
  let description = [{
    Exact. Expands `sum((x - a) * (w - b))` to
    `sum(x * w) - b * sum(x) - a * sum(w - b)`, and pads the input with `a`. With
    constant weights the last term folds into the bias.
  }];
}

def DecomposePass : Pass<"q-decompose", "::mlir::func::FuncOp"> {
  let summary = "Splits operations that take several passes over their input";
  let description = [{
    Expands `q.softmax` to reductions and elementwise operations.
  }];
}

def ResolveSizesPass : Pass<"q-resolve-sizes", "::mlir::func::FuncOp"> {
  let summary = "Computes and checks dynamic sizes from the inputs' sizes";
  let description = [{
    Rewrites each `q.dim` as arithmetic on the sizes of the function's
    arguments, and adds a `cf.assert` for each shape requirement that only run
    time can decide. Kernels rely on these checks.
  }];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect"];
}

def OutlineKernelsPass : Pass<"q-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Groups operations into kernels, which are private functions";
  let description = [{
    A kernel has one result and at most one contraction or reduction, with the
    pointwise operations that follow it and the cheap ones that feed it.
    Constants, but for zero points of zero, are arguments, so equal layers share
    one kernel. Reshapes, index arithmetic and calls remain in the caller.
  }];
}
