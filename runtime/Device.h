//===- Device.h - Runs compiled models on a GPU -----------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_DEVICE_H
#define QDIALECT_RUNTIME_DEVICE_H

#include "QDialect/Runtime.h"

#include "Block.h"
#include "Hip.h"
#include "List.h"
#include "Mirror.h"
#include "Pool.h"
#include "Status.h"

#include <span>

namespace qrt {

/// One GPU, and what is kept there between runs. It does not touch HIP before
/// the first `beginRun` or `beginStream`. Once `status` has an error, only
/// `endRun` and `endStream` do anything.
class Device {
public:
  explicit Device(Status &status) : status(status) {}
  ~Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  // Runtime.h describes these.
  void useLibrary(const char *path);
  void useMirrors(std::span<QrtMirror *const> used) { mirrors = used; }
  void beginStream(hip::Stream callersStream);
  void copy(void *to, const void *from, int64_t bytes);
  void endStream();
  void *beginRun(const QrtProgram &program, const void *weights,
                 int64_t arenaBytes);
  void *getWeights() const { return isWorking() ? model->weights : nullptr; }
  void upload(void *to, const void *from, int64_t bytes);
  void *mapCache(void *input, int64_t bytes);
  void launch(int64_t kernel, int64_t blocks, int64_t threads,
              const void *arguments, int64_t argumentBytes);
  void *download(const void *from, int64_t bytes);
  int64_t read(const void *from, int64_t bytes);
  int64_t readInput(const void *from, int64_t bytes);
  void *takeBuffer(int64_t bytes);
  /// The stream orders its next use after the last.
  void giveBack(void *buffer) { buffers.giveBack(buffer); }
  /// Does nothing outside a run.
  void endRun();
  bool isRunning() const { return model; }
  bool isOnCallersStream() const { return isOnStream; }

  // A profiler's marks. A mark belongs to the caller, who gives it back.

  /// Notes when the run gets this far. Creates `mark` if it is null.
  bool setMark(hip::Event &mark);
  /// Waits for `to`.
  int64_t getNanosecondsBetween(hip::Event from, hip::Event to);
  void destroyMark(hip::Event mark);

private:
  struct Kernel {
    const char *name;
    hip::Function function;
  };

  /// A program and its weights, as they are on the GPU.
  struct Model {
    const QrtProgram *program;
    const void *hostWeights;
    hip::Module module;
    Kernel *kernels;
    void *weights;
  };

  struct Download {
    Block memory;
    bool isTaken = false;
  };

  /// Where kernels find a cache in this run.
  struct Mapping {
    void *input;
    void *memory;
    int64_t bytes;
    bool isMirrored;
  };

  bool isWorking() const { return model && status.isOk(); }
  /// Records a failure to do `action`. Returns whether there was none.
  bool check(hip::Error error, const char *action, const char *object = "") {
    return library.check(status, error, action, object);
  }
  bool start();
  bool identify(int device);
  bool chooseForStream();
  bool choose(const char *wantedChip);
  bool enter();
  void leave();
  void *allocate(int64_t bytes, const char *purpose);
  bool createEvent(hip::Event &event, unsigned flags);
  bool awaitEarlierStream();
  bool prepareStream();
  void *mapMirror(QrtMirror &mirror);
  void fetch(void *to, const void *from, int64_t bytes);
  bool reserveArena(int64_t bytes);
  bool loadCode(Model &loading);
  bool loadWeights(Model &loading);
  Model *findOrLoad(const QrtProgram &program, const void *weights);
  void unload(Model &loaded);

  static constexpr int kNoDevice = -1;

  Status &status;
  char *libraryPath = nullptr;
  bool hasLostPath = false;
  hip::Library library = {};

  int ordinal = kNoDevice;
  char chip[sizeof(hip::DeviceProperties::gcnArchName)] = {};
  /// The device that the calling thread had, between `enter` and `leave`.
  int callersOrdinal = kNoDevice;
  hip::Stream ownStream = nullptr;
  /// Our own, or the caller's from `beginStream` to `endStream`.
  hip::Stream stream = nullptr;
  bool isOnStream = false;
  /// Whether `beginStream` has succeeded.
  bool isStreamReady = false;
  /// Follows the last work on a caller's stream, which may not exist any more.
  hip::Event lastUse = nullptr;

  void *arena = nullptr;
  int64_t arenaCapacity = 0;
  Pool buffers;
  /// Not on the stack, since a copy may outlast a wait that fails.
  int64_t readValue = 0;
  List<Model> models;
  List<Download> downloads;
  List<Mapping> mappings;
  std::span<QrtMirror *const> mirrors;
  /// The model that is running.
  Model *model = nullptr;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_DEVICE_H
