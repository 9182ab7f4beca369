//===- Progress.h - A status line for long compiles -------------*- C++ -*-===//

#ifndef QDIALECT_EXPLAIN_PROGRESS_H
#define QDIALECT_EXPLAIN_PROGRESS_H

#include "QDialect/Compiler/Model.h"

namespace mlir::q {

/// Keeps a line on the standard error that says what is being done, and for how
/// long. It shows only on a terminal, and only after a second.
class Progress {
public:
  /// `subject` starts the line, and is usually the model's path.
  explicit Progress(StringRef subject);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { pause(); }

  /// Shows `stage`, such as "reading", until the next one.
  void show(const Twine &stage);
  /// Erases the line until the next stage, so that something else can be
  /// printed.
  void pause();

  /// Shows each pass that runs on the model as a stage.
  void observe(Model &model) const { model.observe(getObserver()); }
  /// Likewise, for `SessionOptions::observe`.
  std::function<void(PassManager &)> getObserver() const;
  /// Prints warnings above the line.
  WarningHandler getWarningHandler() const;

private:
  class Line;
  /// Null unless the standard error is a terminal.
  std::shared_ptr<Line> line;
};

} // namespace mlir::q

#endif // QDIALECT_EXPLAIN_PROGRESS_H
