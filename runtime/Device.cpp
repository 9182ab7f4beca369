//===- Device.cpp - Runs compiled models on a GPU -------------------------===//

#include "Device.h"

#include <cassert>
#include <cinttypes>
#include <cstdio>
#include <cstring>

using namespace qrt;

Device::~Device() {
  endRun();
  endStream();
  if (ownStream || lastUse) {
    enter();
    if (lastUse) {
      library.hipEventSynchronize(lastUse);
      library.hipEventDestroy(lastUse);
    }
    models.forEach([&](Model &loaded) { unload(loaded); });
    if (arena)
      library.hipFree(arena);
    buffers.releaseAll(library.hipFree);
    if (ownStream)
      library.hipStreamDestroy(ownStream);
    leave();
  }
  free(libraryPath);
}

void Device::useLibrary(const char *path) {
  free(libraryPath);
  libraryPath = path ? strdup(path) : nullptr;
  hasLostPath = path && !libraryPath;
}

bool Device::start() {
  if (hasLostPath)
    return status.failForMemory();
  return library.load(libraryPath, status) &&
         check(library.hipInit(0), "find an AMD GPU");
}

/// Sets `chip` to that of `device`.
bool Device::identify(int device) {
  hip::DeviceProperties properties = {};
  if (!check(library.hipGetDevicePropertiesR0600(&properties, device),
             "identify a GPU"))
    return false;
  // Our code works with the features after the colon on or off.
  int length = strcspn(properties.gcnArchName, ":");
  snprintf(chip, sizeof(chip), "%.*s", length, properties.gcnArchName);
  return true;
}

/// Settles on the first GPU that has the chip. Until one has, every run looks
/// again.
bool Device::choose(const char *wantedChip) {
  if (ordinal != kNoDevice)
    return strcmp(chip, wantedChip) == 0 ||
           status.fail("the model is compiled for %s, but the %s's GPU is %s",
                       wantedChip, isOnStream ? "stream" : "context", chip);
  int count = 0;
  if (!start() || !check(library.hipGetDeviceCount(&count), "find an AMD GPU"))
    return false;
  if (count == 0)
    return status.fail("cannot find an AMD GPU: HIP lists no device");

  char others[256] = "";
  for (int i = 0; i < count; ++i) {
    if (!identify(i))
      return false;
    if (strcmp(chip, wantedChip) == 0) {
      ordinal = i;
      return true;
    }
    size_t used = strlen(others);
    snprintf(others + used, sizeof(others) - used, "%s%s", i ? ", " : "", chip);
  }
  return status.fail("the model is compiled for %s, but the %s %s", wantedChip,
                     count == 1 ? "GPU is" : "GPUs are", others);
}

/// Moves to the stream's GPU, unless the context has used another.
bool Device::chooseForStream() {
  int device = kNoDevice;
  if ((ordinal == kNoDevice && !start()) || !library.loadExtras(status) ||
      !check(hip::isDefault(stream)
                 ? library.hipGetDevice(&device)
                 : library.hipStreamGetDevice(stream, &device),
             "find the stream's GPU"))
    return false;
  if (device == ordinal)
    return true;
  if (ownStream || lastUse)
    return status.fail("the stream is on GPU %d, but the context is on GPU %d",
                       device, ordinal);
  ordinal = identify(device) ? device : kNoDevice;
  return status.isOk();
}

/// HIP's current device belongs to the thread, which may differ from run to
/// run, and may use HIP for work of its own.
bool Device::enter() {
  return check(library.hipGetDevice(&callersOrdinal), "select the GPU") &&
         check(library.hipSetDevice(ordinal), "select the GPU");
}

void Device::leave() {
  int previous = std::exchange(callersOrdinal, kNoDevice);
  if (previous != kNoDevice && previous != ordinal)
    library.hipSetDevice(previous);
}

void *Device::allocate(int64_t bytes, const char *purpose) {
  void *memory = nullptr;
  // A negative size has overflowed. HIP would answer 0 bytes with null.
  hip::Error error = bytes < 0 ? hip::kOutOfMemory
                               : library.hipMalloc(&memory, bytes ? bytes : 1);
  if (error == hip::kOutOfMemory)
    status.fail("not enough GPU memory for the model's %s (%" PRIu64 " bytes)",
                purpose, static_cast<uint64_t>(bytes));
  return check(error, "allocate GPU memory for the model's ", purpose)
             ? memory
             : nullptr;
}

bool Device::reserveArena(int64_t bytes) {
  if (arena && bytes >= 0 && bytes <= arenaCapacity)
    return true;
  // The old arena goes first, since there may be no room for both.
  if (arena)
    library.hipFree(arena);
  arena = allocate(bytes, "activations");
  arenaCapacity = bytes;
  return arena;
}

bool Device::loadCode(Model &loading) {
  const QrtProgram &program = *loading.program;
  if (program.kernelCount == 0)
    return true;
  loading.kernels =
      static_cast<Kernel *>(calloc(program.kernelCount, sizeof(Kernel)));
  if (!loading.kernels)
    return status.failForMemory();
  hip::Module module = nullptr;
  if (!check(library.hipModuleLoadData(&module, program.code),
             "load the model's code for ", chip))
    return false;
  loading.module = module;

  const char *name = program.kernelNames;
  for (int64_t i = 0; i < program.kernelCount; ++i, name += strlen(name) + 1) {
    Kernel &kernel = loading.kernels[i];
    kernel.name = name;
    if (!check(library.hipModuleGetFunction(&kernel.function, module, name),
               "find kernel ", name))
      return false;
  }
  return true;
}

bool Device::loadWeights(Model &loading) {
  int64_t bytes = loading.program->weightBytes;
  loading.weights = allocate(bytes, "weights");
  if (!loading.weights)
    return false;
  // This copy waits, so that weights that failed to arrive are never kept.
  return bytes == 0 || check(library.hipMemcpyHtoD(loading.weights,
                                                   loading.hostWeights, bytes),
                             "copy the weights to the GPU");
}

Device::Model *Device::findOrLoad(const QrtProgram &program,
                                  const void *weights) {
  auto matches = [&](const Model &loaded) {
    return loaded.program == &program && loaded.hostWeights == weights;
  };
  if (Model *loaded = models.find(matches))
    return loaded;
  Model *loading = models.push();
  if (!loading) {
    status.failForMemory();
    return nullptr;
  }
  loading->program = &program;
  loading->hostWeights = weights;
  if (loadCode(*loading) && loadWeights(*loading))
    return loading;
  unload(*loading);
  models.pop();
  return nullptr;
}

void Device::unload(Model &loaded) {
  if (loaded.weights)
    library.hipFree(loaded.weights);
  if (loaded.module)
    library.hipModuleUnload(loaded.module);
  free(loaded.kernels);
}

bool Device::createEvent(hip::Event &event, unsigned flags) {
  if (!check(library.hipEventCreateWithFlags(&event, flags), "create an event"))
    event = nullptr;
  return event;
}

/// Equal handles do not prove that the stream is the same, so it always waits.
bool Device::awaitEarlierStream() {
  return !lastUse || check(library.hipStreamWaitEvent(stream, lastUse, 0),
                           "follow the context's earlier work");
}

void Device::beginStream(hip::Stream callersStream) {
  stream = callersStream;
  isOnStream = true;
  isStreamReady = chooseForStream() && enter() && awaitEarlierStream();
}

void Device::endStream() {
  // Even after an error, since the work so far uses the arena.
  if (std::exchange(isStreamReady, false) && lastUse &&
      !check(library.hipEventRecord(lastUse, stream),
             "mark the end of the run"))
    library.hipStreamSynchronize(stream);
  leave();
  // A stream that no model has run on does not settle the choice of GPU.
  if (std::exchange(isOnStream, false) && !ownStream && !lastUse)
    ordinal = kNoDevice;
}

/// Gets `stream` ready for a run. After that the context keeps to its GPU.
bool Device::prepareStream() {
  if (isOnStream)
    return lastUse || createEvent(lastUse, hip::kEventDisableTiming);
  if (!enter())
    return false;
  if (!ownStream &&
      !check(library.hipStreamCreate(&ownStream), "create a stream")) {
    ownStream = nullptr;
    return false;
  }
  stream = ownStream;
  return awaitEarlierStream();
}

void *Device::beginRun(const QrtProgram &program, const void *weights,
                       int64_t arenaBytes) {
  if (!status.isOk() || !choose(program.chip) || !prepareStream())
    return nullptr;
  Model *loaded = findOrLoad(program, weights);
  if (!loaded || !reserveArena(arenaBytes))
    return nullptr;
  downloads.forEach([](Download &slot) { slot.isTaken = false; });
  buffers.giveAllBack();
  mappings.clear();
  model = loaded;
  return arena;
}

void Device::launch(int64_t kernel, int64_t blocks, int64_t threads,
                    const void *arguments, int64_t argumentBytes) {
  if (!isWorking() || blocks == 0)
    return;
  assert(kernel >= 0 && kernel < model->program->kernelCount);
  auto [name, function] = model->kernels[kernel];
  if (threads < 1 || threads > hip::kMaxThreadsPerBlock || blocks < 0 ||
      blocks > hip::kMaxBlocks ||
      blocks * threads > hip::kMaxThreadsPerLaunch) {
    status.fail("cannot launch kernel %s: %" PRId64 " blocks of %" PRId64
                " threads are beyond HIP's limits (1024 threads in a block, "
                "under 2^31 blocks, under 2^32 threads)",
                name, blocks, threads);
    return;
  }
  size_t size = argumentBytes;
  hip::LaunchExtra extra = {.buffer = arguments, .size = &size};
  check(library.hipModuleLaunchKernel(
            function, blocks, 1, 1, threads, 1, 1, /*sharedBytes=*/0, stream,
            /*parameters=*/nullptr, reinterpret_cast<void **>(&extra)),
        "launch kernel ", name);
}

void *Device::takeBuffer(int64_t bytes) {
  return buffers.take(bytes, [&](int64_t capacity) {
    return allocate(capacity, "activations");
  });
}

void Device::endRun() {
  bool wasRunning = std::exchange(model, nullptr);
  if (isOnStream)
    return;
  // Even after an error: copies that are under way use the caller's memory.
  if (wasRunning)
    check(library.hipStreamSynchronize(stream), "finish the run on the GPU");
  leave();
}

bool Device::setMark(hip::Event &mark) {
  return isWorking() && library.loadExtras(status) &&
         (mark || createEvent(mark, hip::kEventDefault)) &&
         check(library.hipEventRecord(mark, stream), "time a kernel");
}

int64_t Device::getNanosecondsBetween(hip::Event from, hip::Event to) {
  float milliseconds = 0;
  if (check(library.hipEventSynchronize(to), "wait for the GPU"))
    check(library.hipEventElapsedTime(&milliseconds, from, to),
          "time a kernel");
  return static_cast<int64_t>(milliseconds * 1e6);
}

void Device::destroyMark(hip::Event mark) {
  if (mark)
    library.hipEventDestroy(mark);
}
