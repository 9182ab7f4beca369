//===- Dialects.h - The dialects that GPU schedules build -------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_GPU_DIALECTS_H
#define QDIALECT_LIB_CODEGEN_GPU_DIALECTS_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#endif // QDIALECT_LIB_CODEGEN_GPU_DIALECTS_H
