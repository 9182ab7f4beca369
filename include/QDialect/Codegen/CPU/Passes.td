//===- Passes.td - Code generation for CPUs ----------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

class CpuPass<string name, string operation> : Pass<name, operation> {
  let options = [
    Option<"target", "target", "std::string", "\"host\"",
           "`host` or an LLVM CPU name">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def PackWeightsPass : CpuPass<"q-cpu-pack-weights", "::mlir::ModuleOp"> {
  let summary = "Lays weights out in the order that a register tile reads them";
  let description = [{
    Constant weights are packed now, and others by a new kernel at run time. The
    contraction's kernel takes the packed form and unpacks it with a
    `linalg.generic`, so it still computes the same under any schedule. Blocked
    weights of 2 and 4 bits share words. A table that is their transpose, as a tied
    embedding is, is read from the packed form too.
  }];
}

def ScheduleContractionsPass
    : CpuPass<"q-cpu-schedule-contractions", "::mlir::func::FuncOp"> {
  let summary = "Lowers contractions with packed weights to register tiles";
  let description = [{
    The kernel becomes an `scf.forall` over blocks of pixels and filters. Each
    task stages the input that it needs, sums tiles in registers with the
    target's dot instruction, and applies the kernel's tail to each strip of tiles. A
    product whose weights have unknown sizes gets tiles of plain arithmetic.
  }];
}

def SchedulePackingPass : CpuPass<"q-cpu-schedule-packing", "::mlir::func::FuncOp"> {
  let summary = "Lowers the packing of matrices at run time to vector loops";
  let options = [];
}

def ScheduleBlocksPass : CpuPass<"q-cpu-schedule-blocks", "::mlir::func::FuncOp"> {
  let summary = "Lowers products with packed, blocked weights to register tiles";
  let description = [{
    Codes are unpacked in registers. Each run chooses between a tile of several
    rows, and one of a single row that streams the weights.
  }];
}

def ScheduleAttentionPass
    : CpuPass<"q-cpu-schedule-attention", "::mlir::func::FuncOp"> {
  let summary = "Lowers attention to a running softmax over blocks of keys";
  let description = [{
    A task has a tile of queries, one in each lane, or a single query. It visits
    only the keys within its queries' limits, and stores one block of logits.
  }];
}

def ScheduleRowsPass : CpuPass<"q-cpu-schedule-rows", "::mlir::func::FuncOp"> {
  let summary = "Lowers reductions of the last axes to vectors along each row";
}

def ScheduleUpdatesPass
    : CpuPass<"q-cpu-schedule-updates", "::mlir::func::FuncOp"> {
  let summary = "Lowers updates to parallel vector copies of their windows";
  let description = [{
    The kernel's result already holds its input, so nothing else is touched.
  }];
}

def ScheduleVectorsPass
    : CpuPass<"q-cpu-schedule-vectors", "::mlir::func::FuncOp"> {
  let summary = "Lowers the other kernels to parallel vector loops";
  let description = [{
    The result is tiled into tasks, and each vector of it is computed from the
    kernel's arguments with no buffer in between. Vectors run along the axis on
    which that takes the fewest operations. Where that is not the last axis,
    blocks of vectors may be transposed with shuffles to be stored.
  }];
}

def LowerLookupsPass : CpuPass<"q-cpu-lower-lookups", "::mlir::func::FuncOp"> {
  let summary = "Lowers gathers from a table of 256 bytes to shuffles";
  let description = [{
    Each of the table's rows of 16 is shuffled by the keys' low bits, and blends
    choose among the rows. A target with no such shuffle keeps the gather.
  }];
}

def PackBytesPass : CpuPass<"q-cpu-pack-bytes", "::mlir::func::FuncOp"> {
  let summary = "Quantizes vectors with instructions that saturate as they narrow";
  let description = [{
    Exact. The packs stand in for the lower clamp, and the zero point is added to
    twice as many lanes at once.
  }];
}
