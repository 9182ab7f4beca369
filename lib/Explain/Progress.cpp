//===- Progress.cpp - A status line for long compiles ---------------------===//

#include "QDialect/Explain/Progress.h"

#include "QDialect/Explain/Text.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <condition_variable>
#include <sys/ioctl.h>
#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace mlir::q;
using namespace std::chrono_literals;

/// A thread of its own redraws it, since LLVM reports nothing while it works.
class Progress::Line {
public:
  explicit Line(StringRef subject)
      : subject(toPrintable(llvm::sys::path::filename(subject))),
        painter([this](const std::stop_token &stop) { paint(stop); }) {}

  /// An empty stage erases the line.
  void setStage(std::string next) {
    std::scoped_lock lock(mutex);
    stage = std::move(next);
    if (stage.empty())
      erase();
  }
  void warn(StringRef text) {
    std::scoped_lock lock(mutex);
    erase();
    printWarning(text);
  }

private:
  void erase() {
    if (std::exchange(isDrawn, false))
      llvm::errs() << "\r\033[K";
  }
  void paint(const std::stop_token &stop);

  std::mutex mutex;
  std::string subject;
  std::string stage;
  bool isDrawn = false;
  std::jthread painter;
};

void Progress::Line::paint(const std::stop_token &stop) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  for (auto delay = 1000ms;; delay = 200ms) {
    timer.wait_for(lock, stop, delay, [] { return false; });
    if (stop.stop_requested())
      return;
    // A job in the background must not write over the prompt.
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (stage.empty() || (foreground > 0 && foreground != getpgrp()))
      continue;
    // A line that wraps could not be erased.
    winsize size{};
    bool hasWidth = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    std::string text = llvm::formatv(
        "[{0} s] {1}: {2}", (Clock::now() - start) / 1s, subject, stage);
    llvm::errs() << "\r\033[K" +
                        text.substr(0, (hasWidth ? size.ws_col : 80) - 1);
    isDrawn = true;
  }
}

Progress::Progress(StringRef subject) {
  if (llvm::errs().is_displayed() && StringRef(std::getenv("TERM")) != "dumb")
    line = std::make_shared<Line>(subject);
  show("reading");
}

void Progress::show(const Twine &stage) {
  if (line)
    line->setStage(stage.str());
}

void Progress::pause() { show(""); }

std::function<void(PassManager &)> Progress::getObserver() const {
  struct Announcer : PassInstrumentation {
    explicit Announcer(std::shared_ptr<Line> line) : line(std::move(line)) {}
    void runBeforePass(Pass *pass, Operation *) override {
      if (!pass->getArgument().empty())
        line->setStage("running " + pass->getArgument().str());
    }
    void runAfterPass(Pass *pass, Operation *) override {
      // The last pass of every lowering.
      if (pass->getArgument() == "reconcile-unrealized-casts")
        line->setStage("generating machine code");
    }
    std::shared_ptr<Line> line;
  };
  return [line = line](PassManager &pm) {
    if (line)
      pm.addInstrumentation(std::make_unique<Announcer>(line));
  };
}

WarningHandler Progress::getWarningHandler() const {
  return [line = line](StringRef text) {
    if (line)
      line->warn(text);
    else
      printWarning(text);
  };
}
