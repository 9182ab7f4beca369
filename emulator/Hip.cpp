//===- Hip.cpp - The HIP functions ----------------------------------------===//
//
// The signatures, codes and launch rules are those of hip_runtime_api.h and
// hip_module.cpp in ROCm. Work is done when it is queued, but as with a real
// device, a kernel's fault is reported by the next call that waits for it.
//
//===----------------------------------------------------------------------===//

#include "CodeObject.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <mutex>

using namespace llvm;

namespace qdialect::emulator {
namespace {
// NOLINTNEXTLINE(performance-enum-size): hipError_t is an int.
enum Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  NoBinaryForGpu = 209,
  InvalidHandle = 400,
  NotFound = 500,
  LaunchOutOfResources = 701,
  ContextIsDestroyed = 709,
  LaunchFailure = 719,
  NotSupported = 801,
};

/// hipDeviceProp_tR0600, of which only these fields are set.
struct DeviceProperties {
  char name[256];
  char before[904];
  char gcnArchName[256];
  char after[56];
};

struct Stream {};

struct Event {
  bool isTimed;
  /// The instructions that had run when it was last recorded.
  std::optional<int64_t> time;
};

/// Owns the objects behind one kind of handle.
template <typename T>
using Handles = std::map<const T *, std::unique_ptr<T>>;

struct Device {
  std::mutex mutex;
  std::optional<std::string> chipName;
  DeviceMemory memory;
  /// The sizes of what hipMalloc has handed out, by address.
  std::map<u64, u64> allocations;
  Handles<CodeObject> modules;
  Handles<Stream> streams;
  Handles<Event> events;
  HipEmulatorCounters counters = {};
  /// A kernel's fault that has not been reported yet.
  std::optional<std::string> fault;
};

/// Holds the device for the length of one call.
struct Call {
  Call();
  Status checkStream(const Stream *stream) const;
  Status checkEvent(const Event *event) const;
  Status synchronize();
  Status copy(void *target, const void *source, size_t size, bool toDevice);

  Device &device;
  std::lock_guard<std::mutex> lock;
  StringRef chipName;
  const Chip *chip;
};
} // namespace

/// The thread's last failure, in more words than HIP's codes have.
static thread_local std::pair<Status, std::string> lastFailure;

static Status refuse(Status status, const Twine &reason) {
  lastFailure = {status, reason.str()};
  return status;
}

static Device &theDevice() {
  // Never destroyed, since a caller's own destructors may still need it.
  static auto *device = new Device;
  return *device;
}

Call::Call() : device(theDevice()), lock(device.mutex) {
  chipName = device.chipName ? device.chipName->c_str()
                             : std::getenv("QDIALECT_EMULATED_CHIP");
  chip = findChip(chipName);
}

static Status checkDevice(const Call &call, int ordinal = 0) {
  if (call.chipName.empty())
    return refuse(NoDevice, "no ROCm-capable device is detected");
  if (!call.chip)
    return refuse(NoDevice, "the emulator does not know the chip '" +
                                call.chipName + "'");
  return ordinal == 0 ? Success
                      : refuse(InvalidDevice, "invalid device ordinal");
}

static Status refuseNull() {
  return refuse(InvalidValue, "an argument is null");
}

Status Call::checkStream(const Stream *stream) const {
  // 1 and 2 are hipStreamLegacy and hipStreamPerThread.
  if (reinterpret_cast<uintptr_t>(stream) > 2 &&
      !device.streams.contains(stream))
    return refuse(ContextIsDestroyed, "the stream does not exist");
  return checkDevice(*this);
}

Status Call::checkEvent(const Event *event) const {
  return device.events.contains(event)
             ? Success
             : refuse(InvalidHandle, "the event does not exist");
}

Status Call::synchronize() {
  std::optional<std::string> fault = std::exchange(device.fault, std::nullopt);
  return fault ? refuse(LaunchFailure, *fault) : checkDevice(*this);
}

Status Call::copy(void *target, const void *source, size_t size,
                  bool toDevice) {
  if (size == 0)
    return Success;
  if (!target || !source)
    return refuseNull();
  auto address = reinterpret_cast<uintptr_t>(toDevice ? target : source);
  char *bytes = device.memory.find(address, size);
  if (!bytes)
    return refuse(InvalidValue,
                  "copies " + device.memory.describe(address, size));
  std::memcpy(toDevice ? bytes : target, toDevice ? source : bytes, size);
  return Success;
}

static bool isLoaded(const Device &device, const Kernel *kernel) {
  for (const auto &[handle, module] : device.modules)
    for (const auto &entry : module->kernels)
      if (&entry.second == kernel)
        return true;
  return false;
}

static Status checkGrid(const Kernel &kernel, u64 workgroups, u64 items,
                        u64 ldsBytes) {
  if (workgroups == 0 || items == 0 || items > 1024 ||
      !isUInt<32>(workgroups * items))
    return refuse(InvalidValue,
                  formatv("cannot launch {0} workgroups of {1} work-items",
                          workgroups, items));
  if (ldsBytes > kernel.chip->ldsBytes)
    return refuse(
        InvalidValue,
        formatv("kernel '{0}' needs {1} bytes of LDS, but the chip has {2}",
                kernel.name, ldsBytes, kernel.chip->ldsBytes));
  if (items > kernel.maxItems ||
      (kernel.requiredItems && items != kernel.requiredItems))
    return refuse(
        LaunchFailure,
        formatv("kernel '{0}' was compiled for {1} work-items, got {2}",
                kernel.name, kernel.maxItems, items));
  return Success;
}

/// `extra` is {BUFFER_POINTER, arguments, BUFFER_SIZE, &size, END}, in that
/// order, where the three markers are 1, 2 and 3.
static Status checkArguments(const Kernel &kernel, void **extra) {
  auto marker = [&](int at) { return reinterpret_cast<uintptr_t>(extra[at]); };
  if (extra &&
      (marker(0) != 1 || marker(2) != 2 || !extra[3] || marker(4) != 3))
    return refuse(InvalidValue, "the list of launch parameters is malformed");
  size_t size = extra && extra[1] ? *static_cast<size_t *>(extra[3]) : 0;
  if (size < kernel.argumentBytes || (size && !kernel.argumentBytes))
    return refuse(kernel.argumentBytes ? InvalidValue : LaunchOutOfResources,
                  formatv("kernel '{0}' takes {1} bytes of arguments, got {2}",
                          kernel.name, kernel.argumentBytes, size));
  return Success;
}

extern "C" {

void hipEmulatorSetChip(const char *chip) {
  Call().device.chipName =
      chip ? std::optional<std::string>(chip) : std::nullopt;
}

HipEmulatorCounters hipEmulatorGetCounters() { return Call().device.counters; }

const char *hipGetErrorString(int status) {
  if (status == Success)
    return "no error";
  return status == lastFailure.first ? lastFailure.second.c_str()
                                     : "unknown error";
}

int hipInit(unsigned flags) {
  return flags ? refuse(InvalidValue, "the flags must be 0")
               : checkDevice(Call());
}

int hipGetDeviceCount(int *count) {
  if (!count)
    return refuseNull();
  Call call;
  *count = call.chip != nullptr;
  return checkDevice(call);
}

int hipSetDevice(int ordinal) { return checkDevice(Call(), ordinal); }

int hipGetDevice(int *ordinal) {
  if (!ordinal)
    return refuseNull();
  *ordinal = 0;
  return checkDevice(Call());
}

int hipGetDevicePropertiesR0600(void *result, int ordinal) {
  Call call;
  if (Status status = result ? checkDevice(call, ordinal) : refuseNull())
    return status;
  DeviceProperties properties = {};
  copy("Emulated " + call.chipName.str(), properties.name);
  // A real gfx9 names its modes too, which callers have to expect.
  copy(call.chipName.str() +
           (call.chip->generation == 9 ? ":sramecc+:xnack-" : ""),
       properties.gcnArchName);
  std::memcpy(result, &properties, sizeof(properties));
  return Success;
}

int hipMalloc(void **pointer, size_t size) {
  Call call;
  if (Status status = pointer ? checkDevice(call) : refuseNull())
    return status;
  *pointer = nullptr;
  if (size == 0)
    return Success;
  u64 available = UINT64_MAX;
  StringRef(std::getenv("QDIALECT_EMULATED_MEMORY"))
      .getAsInteger(10, available);
  for (auto [address, taken] : call.device.allocations)
    available -= std::min(available, taken);
  u64 address = size <= available ? call.device.memory.allocate(size) : 0;
  if (!address)
    return refuse(OutOfMemory, "out of memory");
  call.device.allocations[address] = size;
  *pointer = std::bit_cast<void *>(address);
  return Success;
}

int hipFree(void *pointer) {
  Call call;
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (address && !call.device.allocations.erase(address))
    return refuse(InvalidValue, "the pointer is not from hipMalloc");
  call.device.memory.release(address);
  return Success;
}

int hipMemcpyHtoD(void *target, const void *source, size_t size) {
  Call call;
  Status status = call.synchronize();
  return status ? status : call.copy(target, source, size, /*toDevice=*/true);
}

int hipMemcpyDtoH(void *target, void *source, size_t size) {
  Call call;
  Status status = call.synchronize();
  return status ? status : call.copy(target, source, size, /*toDevice=*/false);
}

int hipMemcpyHtoDAsync(void *target, const void *source, size_t size,
                       Stream *stream) {
  Call call;
  Status status = call.checkStream(stream);
  return status ? status : call.copy(target, source, size, /*toDevice=*/true);
}

int hipMemcpyDtoHAsync(void *target, void *source, size_t size,
                       Stream *stream) {
  Call call;
  Status status = call.checkStream(stream);
  return status ? status : call.copy(target, source, size, /*toDevice=*/false);
}

int hipMemcpyDtoDAsync(void *target, void *source, size_t size,
                       Stream *stream) {
  Call call;
  if (Status status = call.checkStream(stream))
    return status;
  auto to = reinterpret_cast<uintptr_t>(target);
  auto from = reinterpret_cast<uintptr_t>(source);
  const char *bytes = call.device.memory.find(from, size);
  if (size && !bytes)
    return refuse(InvalidValue,
                  "copies " + call.device.memory.describe(from, size));
  if (std::max(to, from) - std::min(to, from) < size)
    return refuse(InvalidValue, "copies between ranges that overlap");
  return call.copy(target, bytes, size, /*toDevice=*/true);
}

int hipStreamCreate(Stream **stream) {
  Call call;
  if (Status status = stream ? checkDevice(call) : refuseNull())
    return status;
  auto created = std::make_unique<Stream>();
  *stream = created.get();
  call.device.streams[*stream] = std::move(created);
  return Success;
}

int hipStreamDestroy(Stream *stream) {
  return Call().device.streams.erase(stream)
             ? Success
             : refuse(InvalidHandle, "the stream does not exist");
}

int hipStreamSynchronize(Stream *stream) {
  Call call;
  Status status = call.checkStream(stream);
  return status ? status : call.synchronize();
}

int hipStreamGetDevice(Stream *stream, int *ordinal) {
  if (!ordinal)
    return refuseNull();
  *ordinal = 0;
  return Call().checkStream(stream);
}

int hipStreamWaitEvent(Stream *stream, Event *event, unsigned flags) {
  Call call;
  if (flags)
    return refuse(InvalidValue, "the flags must be 0");
  Status status = call.checkStream(stream);
  return status ? status : call.checkEvent(event);
}

int hipDeviceSynchronize() { return Call().synchronize(); }

int hipEventCreateWithFlags(Event **event, unsigned flags) {
  constexpr unsigned disableTiming = 2;
  Call call;
  if (Status status = event ? checkDevice(call) : refuseNull())
    return status;
  auto created = std::make_unique<Event>();
  created->isTimed = !(flags & disableTiming);
  *event = created.get();
  call.device.events[*event] = std::move(created);
  return Success;
}

int hipEventCreate(Event **event) { return hipEventCreateWithFlags(event, 0); }

int hipEventDestroy(Event *event) {
  Call call;
  Status status = call.checkEvent(event);
  call.device.events.erase(event);
  return status;
}

int hipEventRecord(Event *event, Stream *stream) {
  Call call;
  if (Status status = call.checkEvent(event))
    return status;
  if (Status status = call.checkStream(stream))
    return status;
  const HipEmulatorCounters &counters = call.device.counters;
  event->time = counters.matrixInstructions + counters.otherInstructions;
  return Success;
}

int hipEventSynchronize(Event *event) {
  Call call;
  Status status = call.checkEvent(event);
  return status ? status : call.synchronize();
}

/// There is no model of time, so each instruction counts as a nanosecond.
int hipEventElapsedTime(float *milliseconds, Event *start, Event *end) {
  Call call;
  if (!milliseconds)
    return refuseNull();
  for (const Event *event : {start, end}) {
    if (Status status = call.checkEvent(event))
      return status;
    if (!event->isTimed || !event->time)
      return refuse(InvalidHandle, "the event has no time");
  }
  *milliseconds =
      static_cast<float>(end->time.value_or(0) - start->time.value_or(0)) /
      1e6F;
  return Success;
}

int hipModuleLoadData(CodeObject **module, const void *image) {
  Call call;
  if (Status status = module && image ? checkDevice(call) : refuseNull())
    return status;
  std::optional<unsigned> machine = CodeObject::machineOf(image);
  if (!machine)
    return refuse(InvalidImage,
                  "the image is not a linked AMD GPU code object");
  if (*machine != call.chip->machine)
    return refuse(NoBinaryForGpu,
                  "no kernel image is available for execution on the device");
  auto loaded = std::make_unique<CodeObject>(call.device.memory);
  if (Error error = loaded->load(image, *call.chip))
    return refuse(InvalidImage, toString(std::move(error)));
  *module = loaded.get();
  call.device.modules[*module] = std::move(loaded);
  return Success;
}

int hipModuleUnload(CodeObject *module) {
  return Call().device.modules.erase(module)
             ? Success
             : refuse(InvalidHandle, "the module is not loaded");
}

int hipModuleGetFunction(Kernel **kernel, CodeObject *module,
                         const char *name) {
  Call call;
  if (!kernel || !name)
    return refuseNull();
  if (!call.device.modules.contains(module))
    return refuse(InvalidHandle, "the module is not loaded");
  auto found = module->kernels.find(name);
  if (found == module->kernels.end())
    return refuse(NotFound, "the module has no kernel '" + Twine(name) + "'");
  *kernel = &found->second;
  return Success;
}

int hipModuleLaunchKernel(Kernel *kernel, unsigned gridX, unsigned gridY,
                          unsigned gridZ, unsigned blockX, unsigned blockY,
                          unsigned blockZ, unsigned sharedBytes, Stream *stream,
                          void **parameters, void **extra) {
  Call call;
  Device &device = call.device;
  if (Status status = call.checkStream(stream))
    return status;
  if (!isLoaded(device, kernel))
    return refuse(InvalidHandle, "the kernel is not loaded");
  if (!gridY || !gridZ || !blockY || !blockZ || (parameters && extra))
    return refuse(InvalidValue,
                  "a size is 0, or the arguments are given twice");
  if (gridY > 1 || gridZ > 1 || blockY > 1 || blockZ > 1 || parameters)
    return refuse(
        NotSupported,
        "only one-dimensional grids with arguments in `extra` are emulated");
  u64 ldsBytes = u64(kernel->descriptor.group_segment_fixed_size) + sharedBytes;
  if (Status status = checkGrid(*kernel, gridX, blockX, ldsBytes))
    return status;
  if (Status status = checkArguments(*kernel, extra))
    return status;
  if (device.fault)
    return Success;
  if (Error error =
          launch(*kernel, gridX, blockX, ldsBytes, extra ? extra[1] : nullptr,
                 device.memory, device.counters))
    device.fault = toString(std::move(error));
  return Success;
}

} // extern "C"
} // namespace qdialect::emulator
