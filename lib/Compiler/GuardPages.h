//===- GuardPages.h - What `--q-guard-calls` needs to run -------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_GUARDPAGES_H
#define QDIALECT_LIB_COMPILER_GUARDPAGES_H

#include "QDialect/Runtime.h"

namespace mlir::q {

/// Whether QDIALECT_GUARD_PAGES asks for them in all code that runs in memory.
bool areGuardPagesOn();

/// Returns a copy of `data` that starts or else ends at an inaccessible page.
/// Aborts if memory is short.
void *guardBuffer(const void *data, int64_t bytes, int64_t guardsStart,
                  int64_t isWritable);

void freeGuarded(void *memory, int64_t bytes);

/// `qrtLaunch`, with scratch memory that ends at an inaccessible page and holds
/// nothing of an earlier task.
void launchGuarded(QrtContext *context, QrtTask *task, void *closure,
                   int64_t count, int64_t scratchBytes);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_GUARDPAGES_H
