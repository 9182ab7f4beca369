//===- Device.h - Runs compiled models on a GPU -----------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_DEVICE_H
#define QDIALECT_RUNTIME_DEVICE_H

#include "QDialect/Runtime.h"

#include "Block.h"
#include "Hip.h"
#include "List.h"
#include "Pool.h"
#include "Status.h"

namespace qrt {

/// One stream on one GPU, and what is kept there between runs. It does not
/// touch HIP before the first `beginRun`. Once `status` has an error, only
/// `endRun` does anything.
class Device {
public:
  explicit Device(Status &status) : status(status) {}
  ~Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  // Runtime.h describes these.
  void useLibrary(const char *path);
  void *beginRun(const QrtProgram &program, const void *weights,
                 int64_t arenaBytes);
  void *getWeights() const { return isWorking() ? model->weights : nullptr; }
  void upload(void *to, const void *from, int64_t bytes);
  void launch(int64_t kernel, int64_t blocks, int64_t threads,
              const void *arguments, int64_t argumentBytes);
  void *download(const void *from, int64_t bytes);
  int64_t read(const void *from, int64_t bytes);
  void *takeBuffer(int64_t bytes);
  /// The one stream orders its next use after the last.
  void giveBack(void *buffer) { buffers.giveBack(buffer); }
  /// Does nothing outside a run.
  void endRun();
  bool isRunning() const { return model; }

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

  bool isWorking() const { return model && status.isOk(); }
  /// Records a failure to do `action`. Returns whether there was none.
  bool check(hip::Error error, const char *action, const char *object = "");
  bool choose(const char *wantedChip);
  bool enter();
  void leave();
  void *allocate(int64_t bytes, const char *purpose);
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
  hip::Stream stream = nullptr;

  void *arena = nullptr;
  int64_t arenaCapacity = 0;
  Pool buffers;
  /// Not on the stack, since a copy may outlast a wait that fails.
  int64_t readValue = 0;
  List<Model> models;
  List<Download> downloads;
  /// The model that is running.
  Model *model = nullptr;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_DEVICE_H
