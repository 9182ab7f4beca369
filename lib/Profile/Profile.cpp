//===- Profile.cpp - Collects the spans of runs ---------------------------===//

#include "QDialect/Profile/Profile.h"

#include "Recording.h"
#include "llvm/ADT/DenseMap.h"

#include <mutex>

using namespace mlir;
using namespace mlir::q;
using namespace mlir::q::profile;

namespace json = llvm::json;

/// Some 16 MB here, and a file that Perfetto opens in seconds.
static constexpr size_t kMaxSlices = 200'000;

Effort &Effort::operator+=(const Effort &other) {
  calls += other.calls;
  nanoseconds += other.nanoseconds;
  busyNanoseconds += other.busyNanoseconds;
  bestNanoseconds += other.bestNanoseconds;
  operations += other.operations;
  bytesRead += other.bytesRead;
  bytesWritten += other.bytesWritten;
  return *this;
}

std::string Site::describeShape(ArrayRef<SizeRange> ranges) const {
  std::string text;
  for (char letter : shape) {
    if (letter != '?' || ranges.empty()) {
      text += letter;
      continue;
    }
    auto [least, most] = ranges.consume_front();
    text += std::to_string(least);
    if (most != least)
      text += ".." + std::to_string(most);
  }
  return text;
}

namespace mlir::q::profile {
static bool fromJSON(const json::Value &value, Site::Node &node,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", node.name) &&
         fields.map("op_type", node.opType);
}

static bool fromJSON(const json::Value &value, Site &site, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("kernel", site.kernel) &&
         fields.map("kind", site.kind) && fields.map("types", site.types) &&
         fields.map("shape", site.shape) && fields.map("steps", site.steps) &&
         fields.map("nodes", site.nodes);
}
} // namespace mlir::q::profile

struct Profile::Impl {
  void add(const QrtSpan &span);
  Site &findSite(const char *text);
  Site &addKernel(const QrtSpan &span, ArrayRef<int64_t> numbers);

  QrtContext *context = nullptr;
  mutable std::mutex mutex;
  bool isStopped = false;
  Recording recording;
  DenseMap<const char *, Site *> sitesByText;
  /// Of the tasks whose kernel has not ended yet.
  int64_t busyNanoseconds = 0;
};

Site &Profile::Impl::findSite(const char *text) {
  Site *&site = sitesByText[text];
  if (!site)
    site = &recording.sites.emplace_back(
        llvm::expectedToOptional(json::parse<Site>(text)).value_or(Site()));
  return *site;
}

Site &Profile::Impl::addKernel(const QrtSpan &span, ArrayRef<int64_t> numbers) {
  Site &site = findSite(span.site);
  int64_t time = span.end - span.start;
  site.effort += {.calls = 1,
                  .nanoseconds = time,
                  .busyNanoseconds = busyNanoseconds ? busyNanoseconds : time,
                  .operations = static_cast<double>(numbers[Operations]),
                  .bytesRead = static_cast<double>(numbers[BytesRead]),
                  .bytesWritten = static_cast<double>(numbers[BytesWritten])};
  site.fastestNanoseconds = std::min(site.fastestNanoseconds, time);
  site.effort.bestNanoseconds = site.fastestNanoseconds * site.effort.calls;
  site.sizes.resize(numbers.size() - FirstSize, {INT64_MAX, INT64_MIN});
  for (auto [range, size] :
       llvm::zip_equal(site.sizes, numbers.drop_front(FirstSize)))
    range = {std::min(range.least, size), std::max(range.most, size)};
  recording.isOnGpu |= span.kind == QrtGpuKernelSpan;
  return site;
}

void Profile::Impl::add(const QrtSpan &span) {
  std::scoped_lock lock(mutex);
  if (isStopped)
    return;
  Slice slice{span.kind, span.thread, span.start, span.end, nullptr, {}};
  std::deque<Slice> &slices = recording.slices;
  if (span.kind == QrtRunSpan) {
    ++recording.runs;
    recording.runNanoseconds += span.end - span.start;
  } else if (span.kind == QrtTasksSpan) {
    busyNanoseconds += span.end - span.start;
    slice.numbers = {span.count};
  } else {
    slice.numbers.assign(span.numbers, span.numbers + span.count);
    slice.site = &addKernel(span, slice.numbers);
    for (Slice &earlier : llvm::reverse(slices)) {
      if (earlier.kind != QrtTasksSpan || earlier.site)
        break;
      earlier.site = slice.site;
    }
  }
  if (span.kind != QrtTasksSpan)
    busyNanoseconds = 0;
  // The run that fills the trace still gets its own slice.
  if (slices.size() < kMaxSlices ||
      (span.kind == QrtRunSpan && slices.back().kind != QrtRunSpan))
    slices.push_back(std::move(slice));
}

Profile::Profile(QrtContext *context, bool isEmulated)
    : impl(std::make_unique<Impl>()) {
  impl->context = context;
  impl->recording.isEmulated = isEmulated;
  auto observer = [](void *closure, const QrtSpan *span) {
    static_cast<Impl *>(closure)->add(*span);
  };
  qrtObserve(context, observer, impl.get());
}

Profile::~Profile() { qrtObserve(impl->context, nullptr, nullptr); }

void Profile::clear() {
  std::scoped_lock lock(impl->mutex);
  bool isEmulated = impl->recording.isEmulated;
  impl->recording = {};
  impl->recording.isEmulated = isEmulated;
  impl->sitesByText.clear();
}

void Profile::stop() {
  std::scoped_lock lock(impl->mutex);
  impl->isStopped = true;
}

void Profile::print(raw_ostream &os) const {
  std::scoped_lock lock(impl->mutex);
  printSummary(impl->recording, os);
}

json::Value Profile::toJSON() const {
  std::scoped_lock lock(impl->mutex);
  return getSummary(impl->recording);
}

void Profile::printTrace(raw_ostream &os) const {
  std::scoped_lock lock(impl->mutex);
  printSlices(impl->recording, os);
}
