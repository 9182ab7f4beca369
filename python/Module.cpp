//===- Module.cpp - Sessions, caches and the compiler for Python ----------===//

#include "Arrays.h"

#include "Interpreter.h"
#include "QDialect/Compiler/Session.h"
#include "QDialect/Library/Library.h"
#include "QDialect/Profile/Profile.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Target/Gpu.h"
#include "llvm/Support/JSON.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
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

struct InvalidArgument : Refusal {
  using Refusal::Refusal;
};

/// What to compile, and how. The compiler adds its warnings.
struct Job {
  llvm::MemoryBufferRef getBuffer() const {
    return {StringRef(model->c_str(), model->size()), path};
  }

  /// Without it, the model is read from `path`.
  std::optional<nb::bytes> model;
  std::string path;
  SessionOptions options;
  std::vector<std::string> warnings;
};

struct ProfiledSession {
  Session session;
  std::unique_ptr<Profile> profile;
};

using NamePairs = std::vector<std::pair<std::string, std::string>>;
} // namespace

static void check(llvm::Error error) {
  if (error)
    throw Refusal(std::move(error));
}

template <typename T>
static T unwrap(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

/// Wherever a call may compile, run or wait for a run, other threads go on.
template <typename Function>
static auto callUnlocked(Function function) {
  Unlocked unlocked;
  return function();
}

static std::string toBytes(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

static nb::str decode(StringRef text, const char *errors) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), errors));
}

/// What comes from a model need not be valid UTF-8.
static nb::str toText(StringRef text) { return decode(text, "replace"); }
/// A name must also find its way back, so it is escaped as paths are.
static nb::str toName(StringRef name) {
  return decode(name, "surrogateescape");
}

/// The result lasts as long as `owners`.
static StringRef borrowName(nb::handle name,
                            SmallVectorImpl<nb::object> &owners) {
  if (!nb::isinstance<nb::str>(name))
    throw nb::type_error("expected the names of tensors to be strings");
  Py_ssize_t size = 0;
  if (const char *text = PyUnicode_AsUTF8AndSize(name.ptr(), &size)) {
    owners.push_back(nb::borrow(name));
    return {text, static_cast<size_t>(size)};
  }
  PyErr_Clear();
  nb::bytes bytes(name.attr("encode")("utf-8", "surrogateescape"));
  owners.push_back(bytes);
  return {bytes.c_str(), bytes.size()};
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

static void createJob(Job *self, std::optional<nb::bytes> model,
                      const nb::bytes &path, std::string target,
                      std::vector<std::string> shapes,
                      const std::optional<NamePairs> &caches, bool optimize) {
  new (self) Job{std::move(model), toBytes(path), {}, {}};
  SessionOptions &options = self->options;
  options.target = std::move(target);
  options.shapes = std::move(shapes);
  options.optimize = optimize;
  options.onWarning = [self](StringRef text) {
    self->warnings.emplace_back(text);
  };
  if (caches) {
    options.caches.emplace();
    for (const auto &[input, output] : *caches)
      options.caches->push_back({input, output});
  }
}

static ProfiledSession openSession(Job &job, int threads, bool emulate,
                                   const std::optional<nb::bytes> &compileCache,
                                   bool profile) {
  SessionOptions &options = job.options;
  options.threads = threads;
  options.emulate = emulate;
  options.profile = profile;
  if (compileCache)
    options.compileCache = toBytes(*compileCache);
  Session session = unwrap(callUnlocked([&] {
    return job.model ? Session::open(job.getBuffer(), options)
                     : Session::open(job.path, options);
  }));
  if (!profile)
    return {std::move(session), nullptr};
  QrtContext *context = session.getContext();
  if (!context)
    throw Refusal("cannot profile a compiled library or the evaluator");
  return {std::move(session), std::make_unique<Profile>(context, emulate)};
}

static void writeLibrary(Job &job, const nb::bytes &output, std::string name,
                         const std::optional<nb::bytes> &header,
                         std::string hostCpu) {
  std::string outputPath = toBytes(output);
  LibraryOptions library;
  library.name = std::move(name);
  library.hostCpu = std::move(hostCpu);
  if (header)
    library.header = toBytes(*header);
  check(callUnlocked([&] {
    return job.model
               ? compileToFile(job.getBuffer(), outputPath, job.options,
                               library)
               : compileToFile(job.path, outputPath, job.options, library);
  }));
}

static void bindJob(nb::module_ &module) {
  nb::class_<Job>(module, "Job")
      .def("__init__", createJob, "model"_a.none(), "path"_a, "target"_a,
           "shapes"_a, "caches"_a.none(), "optimize"_a)
      .def("open_session", openSession, "threads"_a, "emulate"_a,
           "compile_cache"_a.none(), "profile"_a)
      .def("write_library", writeLibrary, "output"_a, "name"_a,
           "header"_a.none(), "host_cpu"_a)
      .def("warnings", [](const Job &job) {
        nb::list texts;
        for (StringRef warning : job.warnings)
          texts.append(toText(warning));
        return texts;
      });
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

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
    all.append(nb::make_tuple(toName(spec.name),
                              toText(getInfo(spec.type).name), shape));
  }
  return all;
}

static nb::tuple describeModel(const ProfiledSession &self) {
  const Metadata &model = self.session.getMetadata();
  nb::dict custom;
  for (const auto &[key, value] : model.custom)
    custom[toText(key)] = toText(value);
  return nb::make_tuple(toText(model.producerName), toText(model.graphName),
                        toText(model.domain), toText(model.description),
                        toText(model.graphDescription), model.version, custom);
}

static const TensorSpec *findSpec(ArrayRef<TensorSpec> specs, StringRef name) {
  const auto *spec = llvm::find_if(
      specs, [&](const TensorSpec &spec) { return spec.name == name; });
  return spec == specs.end() ? nullptr : spec;
}

/// Whether a run has the names, types and shapes that the model declares.
static bool isWellFormed(const Session &session,
                         ArrayRef<Session::Input> inputs,
                         ArrayRef<StringRef> outputs) {
  Signature signature;
  SmallVector<Tensor> tensors;
  for (const auto &[name, tensor] : inputs) {
    const TensorSpec *spec = findSpec(session.getInputs(), name);
    if (!spec)
      return false;
    signature.inputs.push_back(*spec);
    tensors.push_back(tensor);
  }
  return inputs.size() == session.getInputs().size() &&
         !llvm::errorToBool(signature.checkInputs(tensors)) &&
         llvm::all_of(outputs, [&](StringRef name) {
           return findSpec(session.getOutputs(), name);
         });
}

static nb::list runSession(const ProfiledSession &self, nb::handle outputs,
                           nb::handle feeds, Cache *cache) {
  const Session &session = self.session;
  if (nb::isinstance<nb::str>(outputs))
    throw nb::type_error("expected a list of the outputs' names, or None");
  if (!nb::isinstance<nb::dict>(feeds) && !nb::hasattr(feeds, "items"))
    throw nb::type_error("expected a dictionary of inputs");

  // Another thread may change the arguments during the run.
  SmallVector<nb::object, 16> owners;
  SmallVector<StringRef> names;
  if (!outputs.is_none())
    for (nb::handle name : outputs)
      names.push_back(borrowName(name, owners));
  SmallVector<Session::Input, 4> inputs;
  for (nb::handle item : nb::borrow<nb::mapping>(feeds).items()) {
    StringRef name = borrowName(item[0], owners);
    llvm::Expected<BorrowedArray> array =
        borrowArray(item[1], [&]() -> std::optional<ElementType> {
          if (const TensorSpec *spec = findSpec(session.getInputs(), name))
            return spec->type;
          return std::nullopt;
        });
    if (!array)
      throw InvalidArgument(
          addSubject("input '" + name + "'", array.takeError()));
    inputs.emplace_back(name, std::move(array->tensor));
    owners.push_back(std::move(array->owner));
  }

  llvm::Expected<SmallVector<Tensor>> results =
      callUnlocked([&] { return session.run(inputs, names, cache); });
  if (!results && !isWellFormed(session, inputs, names))
    throw InvalidArgument(results.takeError());
  check(results.takeError());
  nb::list arrays;
  for (Tensor &result : *results)
    arrays.append(toArray(std::move(result)));
  return arrays;
}

static nb::bytes endProfile(ProfiledSession &self) {
  std::string trace;
  if (self.profile) {
    Unlocked unlocked;
    llvm::raw_string_ostream os(trace);
    self.profile->stop();
    self.profile->printTrace(os);
  }
  return nb::bytes(trace.data(), trace.size());
}

static void bindSession(nb::module_ &module) {
  nb::class_<ProfiledSession>(module, "Session")
      .def("inputs",
           [](const ProfiledSession &self) {
             return describeSpecs(self.session.getInputs());
           })
      .def("outputs",
           [](const ProfiledSession &self) {
             return describeSpecs(self.session.getOutputs());
           })
      .def("target",
           [](const ProfiledSession &self) {
             return toText(self.session.getTarget());
           })
      .def("metadata", describeModel)
      .def("create_cache",
           [](const ProfiledSession &self, int64_t capacity, int64_t batch) {
             return unwrap(self.session.createCache(capacity, batch));
           })
      .def("run", runSession, "outputs"_a.none(), "feeds"_a, "cache"_a.none())
      .def("end_profile", endProfile);
}

static void bindCache(nb::module_ &module) {
  using Waits = nb::call_guard<Unlocked>;
  nb::class_<Cache>(module, "Cache",
                    "Keys and values that a session's runs extend in place.")
      .def_prop_ro("length", &Cache::getLength, Waits())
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
            return toArray(
                unwrap(callUnlocked([&] { return cache.read(name); })));
          },
          "name"_a)
      .def(
          "truncate",
          [](Cache &cache, int64_t length) { check(cache.truncate(length)); },
          "length"_a, Waits())
      .def("reset", &Cache::reset, Waits());
}

NB_MODULE(_native, module) {
  importNumPy();
  watchForExit();
  // A session in a daemon thread or a cycle may outlive the module, harmlessly.
  nb::set_leak_warnings(false);

  nb::exception<Refusal> error(module, "Error", PyExc_RuntimeError);
  nb::exception<InvalidArgument> invalidArgument(
      module, "InvalidArgument",
      nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  error.attr("__module__") = "qdialect";
  invalidArgument.attr("__module__") = "qdialect";

  module.attr("version") = QDIALECT_VERSION;
  module.def("is_known_chip", [](const std::string &chip) {
    return !llvm::errorToBool(GpuTarget::get(chip).takeError());
  });
  bindCache(module);
  bindSession(module);
  bindJob(module);
}
