//===- Passes.td - Passes from q to q ----------------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def FoldConstantsPass : Pass<"q-fold-constants", "::mlir::func::FuncOp"> {
  let summary = "Evaluates operations whose operands are constants";
  let description = [{
    Exact: each operation rounds to its own type, as in the evaluator, from which
    a kernel's float sums and approximated functions may differ. A result much
    larger than the constants it comes from stays unfolded, and so does every
    `q.dequantize` and `q.broadcast`: later passes match them, and kernels compute
    them for free. Weights that are cast to a wider float stay narrow too.
  }];
  let options = [
    Option<"widenWeights", "widen-weights", "bool", "false",
           "Fold casts of weights to a wider float, and dequantized biases, too">
  ];
}

def FoldPadsPass : Pass<"q-fold-pads", "::mlir::func::FuncOp"> {
  let summary = "Makes a pad part of the convolution or pool that reads it";
  let description = [{
    Exact. The pad must have static amounts on spatial axes only, and the value
    that the user's own padding stands for: zero, or the zero point, for a
    convolution, and the reduction's identity for a pool. A mean has none.
  }];
}

def RecomposePass : Pass<"q-recompose", "::mlir::func::FuncOp"> {
  let summary = "Finds norms, GELU, rotary embeddings and attention";
  let description = [{
    Rounding. Turns the formulas that exporters write for these layers into
    `q.norm`, `gelu`, `q.rotary` and `q.attention`. Attention takes in the scales
    of its query and keys, its masks, and the repeats of grouped heads. It stays
    apart if its scores or weights are quantized, or are read elsewhere.
  }];
}

def SinkDequantizePass : Pass<"q-sink-dequantize", "::mlir::func::FuncOp"> {
  let summary = "Moves data as integers rather than as floats";
  let description = [{
    Exact. Moves `q.dequantize` below, and `q.quantize` above, the operations
    that only move or select elements, and removes the pairs that then meet with
    equal parameters. Sums of 32 bits stay beside their dequantize.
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

def FuseFloat8Pass : Pass<"q-fuse-float8", "::mlir::func::FuncOp"> {
  let summary = "Contracts float8 values as they are stored";
  let description = [{
    Rounding. The scales of two dequantized factors move behind their sums. ONNX
    has no such contraction, so this runs only on the way to a target.
  }];
}

def FuseBlocksPass : Pass<"q-fuse-blocks", "::mlir::func::FuncOp"> {
  let summary = "Multiplies by quantized weights without expanding them";
  let description = [{
    Rounding. A float product with dequantized constants of up to 8 bits becomes
    `q.block_matmul`. Scales for whole columns count as one block's. If the input
    is dequantized from bytes in the same blocks, the sums are integers.
  }];
}

def PackTablesPass : Pass<"q-pack-tables", "::mlir::func::FuncOp"> {
  let summary = "Gathers rows of 2- and 4-bit integers from whole bytes";
  let description = [{
    Exact. A quantized embedding table then takes no more memory than in its file.
  }];
}

def TabulatePass : Pass<"q-tabulate", "::mlir::func::FuncOp"> {
  let summary = "Looks costly functions of a byte up in a table";
  let description = [{
    Exact. A chain of pointwise operations from one 8-bit tensor to another, such
    as a quantized SiLU or GELU, becomes a `q.gather` from the chain's 256 results.
    Constant folding then computes those.
  }];
}

def SplitExtremaPass : Pass<"q-split-extrema", "::mlir::func::FuncOp"> {
  let summary = "Takes a whole tensor's maximum or minimum row by row first";
  let description = [{
    Exact. A kernel never shares one result between threads, so dynamic
    quantization would otherwise find its range on a single one.
  }];
}

def RecoverIntegersPass : Pass<"q-recover-integers", "::mlir::func::FuncOp"> {
  let summary = "Finds integers that a model keeps in floats";
  let description = [{
    Exact, but for the sign of a zero. FINN writes quantized layers with float
    weights that are whole numbers, and offsets and scales their inputs with
    float operations. This turns both into `q.dequantize`, for fusion to find.
  }];
}

def UnfuseQuantizedPass : Pass<"q-unfuse-quantized", "::mlir::func::FuncOp"> {
  let summary = "Turns integer contractions into ones of dequantized values";
  let description = [{
    Rounding; the inverse of `q-fuse-quantized`, for tools that expect Q/DQ. An
    integer contraction keeps only the ratio of its scales. Each tensor gets the
    scale that a quantize or dequantize of it states, or else that of the layer's
    input, and the weights get the rest.
  }];
}

def ConvertFloatsPass : Pass<"q-convert-floats", "::mlir::func::FuncOp"> {
  let summary = "Converts a model's floats to bf16 or f16";
  let description = [{
    Lossy. `f32` and `f16` values become `to`, and each operation rounds its
    result. Sums are still taken in `f32`, and a contraction's bias joins them
    before they are rounded. Scales, whatever computes them, the operations that
    quantize and dequantize, and layers that can run in integers keep their
    types. A finite constant that would overflow is clamped, with a warning.
  }];
  let options = [
    Option<"to", "to", "std::string", [{"bf16"}], "`bf16` or `f16`">,
    Option<"casts", "casts", "bool", "false",
           "Keep each operation's type, and round its values with pairs of casts">,
    Option<"keepIo", "keep-io", "bool", "true",
           "Keep the types of the function's arguments and results">
  ];
}

def WidenSumsPass : Pass<"q-widen-sums", "::mlir::func::FuncOp"> {
  let summary = "Casts the 16-bit floats that are reduced or sorted to f32";
  let description = [{
    Exact: that is how contractions, reductions, pools, norms, softmax and sort
    are defined on `f16` and `bf16`. Contractions of a type in `keep` stay as they
    are, and those of an 8-bit float become ones of `bf16` if that is kept.
  }];
  let options = [
    ListOption<"keep", "keep", "std::string",
               "The types that the target can contract">
  ];
}

def KeepCachesPass : Pass<"q-keep-caches", "::mlir::func::FuncOp"> {
  let summary = "Makes key/value caches buffers that are updated in place";
  let description = [{
    Exact. A cache is an input and the output that replaces it in the next run.
    By default `past_key_values.X` goes with `present.X`, and `past_X` with
    `present_X`. The output must be one of these:

    - `concat(past, new)`;
    - `update(pad(past, 0), new, start)`, with padding at the end of that axis;
    - `update(past, new, start)`.

    The argument gets the attribute `q.cache`. In the first two forms it becomes a
    buffer of any capacity, with zeros after the entries that are in use. Their
    number, which all caches share, is a new last argument, `cache_length`, and
    its next value a new last result. The entries are written by `q.update`, after
    a check that they fit, and readers see a `q.slice`. The output is the buffer.

    Run it after `--q-optimize`, whose patterns look for the model's own form.
  }];
  let options = [
    ListOption<"inputs", "inputs", "std::string", "The caches' input names">,
    ListOption<"outputs", "outputs", "std::string", "The output name for each">
  ];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect"];
}

def ChannelsLastPass : Pass<"q-channels-last", "::mlir::func::FuncOp"> {
  let summary = "Runs convolutions and pools with channels as the last axis";
  let description = [{
    Exact, but for the order in which floats add up. The new layout spreads
    forward through every operation that can take it, so that transposes remain
    only where it starts and ends. A transpose of the model's own starts it only
    on the way to a convolution or a pool.
  }];
}

def FlipSignsPass : Pass<"q-flip-signs", "::mlir::func::FuncOp"> {
  let summary = "Makes 8-bit activations unsigned and weights signed";
  let description = [{
    Exact. Adding 128 to stored values and to their zero point changes no real
    value. The flip starts at the operation that quantizes, so it costs nothing,
    and gives contractions the signs that byte dot instructions take.
  }];
  let options = [
    Option<"signedActivations", "signed-activations", "bool", "false",
           "Make activations signed too">
  ];
}

def FoldZeroPointsPass : Pass<"q-fold-zero-points", "::mlir::func::FuncOp"> {
  let summary = "Takes zero points out of contractions";
  let description = [{
    Exact. Expands `sum((x - a) * (w - b))` to
    `sum(x * w) - b * sum(x) - a * sum(w - b)`, and pads the input with `a`. With
    constant weights the last term folds into the bias.
  }];
  let options = [
    Option<"keepCenters", "keep-centers", "bool", "false",
           "Leave an input's zero point that may be far from 0, for a target "
           "that is faster on small numbers">
  ];
}

def DecomposePass : Pass<"q-decompose", "::mlir::func::FuncOp"> {
  let summary = "Splits operations that take several passes over their input";
  let description = [{
    Rounding. Expands `q.softmax`, `q.norm`, `q.rotary` and `q.attention` to plain
    operations, in `f32` for 16-bit floats. Attention then stores all its scores.
  }];
  let options = [
    ListOption<"keep", "keep", "std::string",
               "The operations to leave alone, as in `keep=norm,softmax`">
  ];
}

def ResolveSizesPass : Pass<"q-resolve-sizes", "::mlir::func::FuncOp"> {
  let summary = "Computes and checks dynamic sizes from the inputs' sizes";
  let description = [{
    Rewrites each `q.dim` as arithmetic on the sizes of the function's
    arguments, and adds a `cf.assert` for each shape requirement that only run
    time can decide. Kernels rely on these checks.

    `element-limit` also bounds each tensor that may be larger than its operands,
    since one that is fused has no allocation that could fail.
  }];
  let options = [
    Option<"elementLimit", "element-limit", "int64_t", "0",
           "Unless 0, each tensor must have fewer elements than this">
  ];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect"];
}

def OutlineKernelsPass : Pass<"q-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Groups operations into kernels, which are private functions";
  let description = [{
    A kernel has one result and at most one contraction or reduction, with the
    pointwise operations that follow it and the cheap ones that feed it.
    Constants, but for zero points of zero, are arguments, so equal layers share
    one kernel. Reshapes, index arithmetic and calls remain in the caller. A
    concatenation of more than 64 parts is first joined in groups.
  }];
  let options = [
    Option<"fusedRows", "fused-rows", "int64_t", "0",
           "Up to this many rows, a product dequantizes its 4-bit weights itself">
  ];
}
