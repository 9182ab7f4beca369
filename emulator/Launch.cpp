//===- Launch.cpp - Running a grid ----------------------------------------===//
//
// Workgroups run one after another. So do the waves of a workgroup, each until
// it reaches a barrier or ends.
//
//===----------------------------------------------------------------------===//

#include "CodeObject.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;

namespace qdialect::emulator {
namespace {
struct Grid {
  void writeArguments(char *target, const void *arguments) const;
  void start(Wave &wave, u32 workgroup, u32 position) const;
  /// Returns the offset of the last instruction that ran.
  u64 resume(Wave &wave) const;

  const Kernel &kernel;
  u32 workgroups, items;
  /// Device addresses.
  u64 argumentSegment = 0, dispatchPacket = 0;
};

/// The start of hsa_kernel_dispatch_packet_t.
struct DispatchPacket {
  u16 header, dimensions, workgroupSize[3], reserved;
  u32 gridSize[3], scratchBytes, ldsBytes;
};
} // namespace

void Grid::writeArguments(char *target, const void *arguments) const {
  std::copy_n(static_cast<const char *>(arguments), kernel.argumentBytes,
              target);
  for (const Kernel::HiddenArgument &argument : kernel.hiddenArguments) {
    u64 value = StringSwitch<u64>(argument.kind)
                    .Case("hidden_block_count_x", workgroups)
                    .Case("hidden_group_size_x", items)
                    .Cases("hidden_block_count_y", "hidden_block_count_z", 1)
                    .Cases("hidden_group_size_y", "hidden_group_size_z", 1)
                    .Case("hidden_grid_dims", 1)
                    .Default(0);
    std::memcpy(target + argument.offset, &value,
                std::min<u64>(argument.size, sizeof(value)));
  }
}

/// Sets the registers that the descriptor asks for. The others keep junk, or
/// what the last workgroup left. See "Initial Kernel Execution State" in LLVM's
/// AMDGPUUsage.
void Grid::start(Wave &wave, u32 workgroup, u32 position) const {
  using namespace amdhsa;
  u32 properties = kernel.descriptor.kernel_code_properties,
      resources = kernel.descriptor.compute_pgm_rsrc2;
  wave.state = Wave::Running;
  wave.pc = kernel.entry;
  wave.hasSignalled = false;
  wave.sinceLdsWrite = 0;
  wave.indexed = 0;
  wave.scalars.fill(junk);
  wave.scalars[Scc] = 1;

  int next = 0;
  auto provide = [&](bool isWanted, u64 value, int words) {
    if (isWanted)
      wave.writeScalar(std::exchange(next, next + words), value, 32 * words);
  };
  provide(properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER,
          0, 4);
  provide(properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR,
          dispatchPacket, 2);
  provide(properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, 0, 2);
  provide(properties & KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR,
          argumentSegment, 2);
  if (kernel.chip->generation >= 12) {
    wave.scalars[Ttmp + 7] = 0;
    wave.scalars[Ttmp + 8] = position << 25;
    wave.scalars[Ttmp + 9] = workgroup;
  } else {
    next = AMDHSA_BITS_GET(resources, COMPUTE_PGM_RSRC2_USER_SGPR_COUNT);
    provide(resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X, workgroup,
            1);
    provide(resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y, 0, 1);
    provide(resources & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z, 0, 1);
  }

  u32 first = position * wave.lanes;
  wave.writeScalar(
      Exec, maskTrailingOnes<u64>(std::min<u32>(items - first, wave.lanes)),
      64);
  std::iota(wave.vector(0), wave.vector(1), first);
  if (!kernel.chip->packsItemIds)
    std::fill(wave.vector(1),
              wave.vector(1 + AMDHSA_BITS_GET(
                                  resources,
                                  COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID)),
              0);
}

u64 Grid::resume(Wave &wave) const {
  HipEmulatorCounters &counters = wave.counters;
  i64 executed = 0, matrixBefore = counters.matrixInstructions;
  u64 last = 0;
  for (; wave.state == Wave::Running; ++executed) {
    u64 offset = wave.pc - kernel.entry;
    if (offset / 4 >= kernel.code.size() || !kernel.code[offset / 4].action) {
      wave.fail("goes on to an address that is no instruction of the kernel");
      break;
    }
    const Instruction &instruction = kernel.code[offset / 4];
    last = offset;
    wave.pc += instruction.size;
    instruction.action(wave);
  }
  counters.otherInstructions +=
      executed - (counters.matrixInstructions - matrixBefore);
  return last;
}

Error launch(const Kernel &kernel, u32 workgroups, u32 items, u32 ldsBytes,
             const void *arguments, DeviceMemory &memory,
             HipEmulatorCounters &counters) {
  ++counters.launches;
  // The segment is rounded up, since LLVM merges loads beyond its end.
  u64 argumentBytes =
      std::max<u64>(kernel.descriptor.kernarg_size, kernel.argumentBytes);
  for (const Kernel::HiddenArgument &argument : kernel.hiddenArguments)
    argumentBytes = std::max(argumentBytes, argument.offset + argument.size);
  DispatchPacket packet = {
      0, 1, {u16(items), 1, 1}, 0, {workgroups * items, 1, 1}, 0, ldsBytes};
  Grid grid = {kernel, workgroups, items,
               memory.allocate(alignTo(argumentBytes + 1, 64)),
               memory.allocate(sizeof(packet))};
  auto release = make_scope_exit([&] {
    memory.release(grid.argumentSegment);
    memory.release(grid.dispatchPacket);
  });
  if (!grid.argumentSegment || !grid.dispatchPacket)
    return createStringError("no memory for the kernel's arguments");
  grid.writeArguments(memory.find(grid.argumentSegment, 1), arguments);
  std::memcpy(memory.find(grid.dispatchPacket, 1), &packet, sizeof(packet));

  LocalMemory local(ldsBytes);
  std::vector<Wave> waves;
  int lanes = kernel.chip->lanes;
  waves.reserve(divideCeil(items, lanes));
  for (u32 first = 0; first < items; first += lanes)
    waves.emplace_back(lanes, memory, local, counters);

  for (u32 workgroup = 0; workgroup < workgroups; ++workgroup) {
    local.startWorkgroup();
    for (auto [position, wave] : enumerate(waves))
      grid.start(wave, workgroup, position);
    // As on the hardware, a barrier does not wait for waves that have ended.
    while (
        any_of(waves, [](Wave &wave) { return wave.state != Wave::Ended; })) {
      local.startPhase();
      for (auto [position, wave] : enumerate(waves)) {
        local.startTurn();
        if (wave.state == Wave::AtBarrier)
          wave.state = Wave::Running;
        u64 last = grid.resume(wave);
        if (wave.state == Wave::Faulted)
          return createStringError(
              formatv(
                  "kernel '{0}' at {1:x}: {2}: wave {3} of workgroup {4}: {5}",
                  kernel.name, kernel.entryInFile + last,
                  kernel.code[last / 4].text, position, workgroup, wave.fault)
                  .str());
      }
    }
  }
  return Error::success();
}

} // namespace qdialect::emulator
