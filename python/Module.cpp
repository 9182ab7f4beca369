//===- Module.cpp - Sessions and caches for Python ------------------------===//

#include "Arrays.h"

#include "QDialect/Compiler/Session.h"
#include "QDialect/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace mlir::q;

namespace nb = nanobind;
using namespace nb::literals;

namespace {
/// Becomes `qdialect.Error`.
struct Refusal : std::runtime_error {
  explicit Refusal(llvm::Error error) : Refusal(toString(std::move(error))) {}
  explicit Refusal(const std::string &text)
      : runtime_error(llvm::json::isUTF8(text) ? text
                                               : llvm::json::fixUTF8(text)) {}
};

using NamePairs = std::vector<std::pair<std::string, std::string>>;
/// Wherever a call may wait for a run, other threads go on.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
} // namespace

template <typename T>
static T unwrap(llvm::Expected<T> result) {
  if (!result)
    throw Refusal(result.takeError());
  return std::move(*result);
}

template <typename Function>
static auto callUnlocked(Function function) {
  nb::gil_scoped_release unlocked;
  return unwrap(function());
}

/// Names come from the model, so they need not be valid UTF-8.
static nb::str toText(StringRef text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

/// Returns the session and the compiler's warnings. `source` is the model, or
/// else its path.
static nb::tuple openSession(const nb::bytes &source, bool isPath,
                             std::string target, bool emulate, int threads,
                             std::vector<std::string> shapes,
                             const std::optional<NamePairs> &caches) {
  std::vector<std::string> warnings;
  SessionOptions options{
      std::move(target), emulate,
      threads,           std::move(shapes),
      std::nullopt,      [&](StringRef text) { warnings.emplace_back(text); }};
  if (caches) {
    options.caches.emplace();
    for (const auto &[input, output] : *caches)
      options.caches->push_back({input, output});
  }
  StringRef bytes(source.c_str(), source.size());
  Session session = callUnlocked([&] {
    return isPath ? Session::open(bytes, options)
                  : Session::open(llvm::MemoryBufferRef(bytes, ""), options);
  });
  nb::list texts;
  for (StringRef warning : warnings)
    texts.append(toText(warning));
  return nb::make_tuple(std::move(session), texts);
}

/// For each tensor its name, the name of its type, and its shape.
static nb::list describeSpecs(ArrayRef<TensorSpec> specs) {
  nb::list all;
  for (const TensorSpec &spec : specs) {
    nb::list shape;
    for (auto [size, name] : llvm::zip_equal(spec.shape, spec.axisNames)) {
      if (!ShapedType::isDynamic(size))
        shape.append(size);
      else
        shape.append(name.empty() ? nb::none() : nb::object(toText(name)));
    }
    all.append(nb::make_tuple(toText(spec.name),
                              toText(getInfo(spec.type).name), shape));
  }
  return all;
}

static nb::list runSession(const Session &session,
                           const std::vector<std::string> &outputs,
                           const nb::dict &feeds, Cache *cache) {
  // Another thread may change the dictionary during the run.
  SmallVector<nb::object> owners;
  SmallVector<Session::Input> inputs;
  for (nb::handle item : feeds.items()) {
    nb::object key = owners.emplace_back(item[0]);
    std::string_view name;
    if (!nb::try_cast(key, name))
      throw nb::type_error("expected the names of inputs to be strings");
    llvm::Expected<BorrowedArray> array =
        borrowArray(item[1], [&]() -> std::optional<ElementType> {
          for (const TensorSpec &spec : session.getInputs())
            if (spec.name == name)
              return spec.type;
          return std::nullopt;
        });
    if (!array)
      throw Refusal(
          addSubject("input '" + Twine(name) + "'", array.takeError()));
    inputs.emplace_back(name, std::move(array->tensor));
    owners.push_back(std::move(array->owner));
  }
  SmallVector<StringRef> names(outputs.begin(), outputs.end());
  nb::list arrays;
  for (Tensor &result :
       callUnlocked([&] { return session.run(inputs, names, cache); }))
    arrays.append(toArray(std::move(result)));
  return arrays;
}

static void bindCache(nb::module_ &module) {
  nb::class_<Cache>(module, "Cache",
                    "Keys and values that a session's runs extend in place.")
      .def_prop_ro("length", &Cache::getLength, Unlocked())
      .def_prop_ro("capacity", &Cache::getCapacity)
      .def_prop_ro("names",
                   [](const Cache &cache) {
                     nb::list names;
                     for (StringRef name : cache.getNames())
                       names.append(toText(name));
                     return names;
                   })
      .def(
          "read",
          [](const Cache &cache, const std::string &name) {
            return toArray(callUnlocked([&] { return cache.read(name); }));
          },
          "name"_a)
      .def(
          "truncate",
          [](Cache &cache, int64_t length) {
            if (llvm::Error error = cache.truncate(length))
              throw Refusal(std::move(error));
          },
          "length"_a, Unlocked())
      .def("reset", &Cache::reset, Unlocked());
}

NB_MODULE(_native, module) {
  importNumPy();
  // A session in a daemon thread or a cycle may outlive the module, harmlessly.
  nb::set_leak_warnings(false);
  nb::exception<Refusal> error(module, "Error", PyExc_RuntimeError);
  bindCache(module);
  error.attr("__module__") = "qdialect";

  module.def("open_session", openSession);
  nb::class_<Session>(module, "Session")
      .def("inputs",
           [](const Session &self) { return describeSpecs(self.getInputs()); })
      .def("outputs",
           [](const Session &self) { return describeSpecs(self.getOutputs()); })
      .def("create_cache",
           [](const Session &self, int64_t capacity, int64_t batch) {
             return unwrap(self.createCache(capacity, batch));
           })
      .def("run", runSession, "outputs"_a, "feeds"_a, "cache"_a.none());
}
