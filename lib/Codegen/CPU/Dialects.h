//===- Dialects.h - The dialects that CPU schedules build -------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_DIALECTS_H
#define QDIALECT_LIB_CODEGEN_CPU_DIALECTS_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#endif // QDIALECT_LIB_CODEGEN_CPU_DIALECTS_H
