//===- CodeObject.cpp - Loading kernels -----------------------------------===//

#include "CodeObject.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace qdialect::emulator {

using ElfFile = object::ELF64LEFile;

static Expected<Action> decodeText(StringRef text, u32 firstWord,
                                   const Chip &chip) {
  auto [firstText, secondText] = text.split(" :: ");
  Statement statement(firstText, firstWord);
  Action action;
  if (!secondText.empty()) {
    Statement second(secondText, firstWord);
    action = decodeDual(statement, second, chip);
    append_range(statement.modifiers, second.modifiers);
  } else {
    for (auto decode : {decodeControl, decodeLoadStore, decodeArithmetic,
                        decodeCrossLane, decodeMatrix})
      if (!action)
        action = decode(statement, chip);
  }
  if (!action)
    return createStringError("unknown instruction");
  if (!statement.modifiers.empty())
    return createStringError("unknown modifier '" +
                             statement.modifiers[0].first + "'");
  return action;
}

namespace {
/// Decodes kernels, and collects the reasons why they cannot run.
class KernelReader {
public:
  explicit KernelReader(const Chip &chip) : chip(chip) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    disassembler.reset(LLVMCreateDisasmCPU("amdgcn-amd-amdhsa",
                                           chip.name.str().c_str(), nullptr, 0,
                                           nullptr, nullptr));
  }

  void checkDescriptor(const Kernel &kernel);
  void decode(Kernel &kernel, MutableArrayRef<u8> bytes);

  std::vector<std::string> problems;

private:
  const Chip &chip;
  std::unique_ptr<void, decltype(&LLVMDisasmDispose)> disassembler{
      nullptr, LLVMDisasmDispose};
  /// Each mnemonic's problem is reported once.
  StringSet<> reported;
};
} // namespace

void KernelReader::checkDescriptor(const Kernel &kernel) {
  using namespace amdhsa;
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  auto refuse = [&](const Twine &reason) {
    problems.push_back(("kernel '" + kernel.name + "' " + reason).str());
  };
  if (descriptor.private_segment_fixed_size ||
      descriptor.kernel_code_properties &
          KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK)
    refuse("uses scratch memory (" +
           Twine(descriptor.private_segment_fixed_size) + " bytes a lane)");
  int lanes = descriptor.kernel_code_properties &
                      KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32
                  ? 32
                  : 64;
  if (lanes != chip.lanes)
    refuse("has waves of " + Twine(lanes) + " lanes, expected " +
           Twine(chip.lanes));
  u32 rounding = COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32 |
                 COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_16_64;
  u32 subnormals = COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_32 |
                   COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_16_64;
  if ((descriptor.compute_pgm_rsrc1 & (rounding | subnormals)) != subnormals)
    refuse("does not round to nearest with subnormals, which is the only mode "
           "emulated");
}

void KernelReader::decode(Kernel &kernel, MutableArrayRef<u8> bytes) {
  kernel.code.resize(bytes.size() / 4);
  for (size_t at = 0; at + 4 <= bytes.size();) {
    Instruction &instruction = kernel.code[at / 4];
    u32 word = support::endian::read32le(&bytes[at]);
    char text[256];
    size_t size =
        LLVMDisasmInstruction(disassembler.get(), &bytes[at], bytes.size() - at,
                              at, text, sizeof(text));
    instruction.size = size ? size : 4;
    instruction.text = size ? StringRef(text).trim().str()
                            : ".long 0x" + utohexstr(word, /*LowerCase=*/true);
    if (Error error = decodeText(instruction.text, word, chip)
                          .moveInto(instruction.action)) {
      std::string reason = toString(std::move(error));
      if (reported
              .insert(reason +
                      StringRef(instruction.text).split(' ').first.str())
              .second)
        problems.push_back(formatv("kernel '{0}' at {1:x}: {2}: {3}",
                                   kernel.name, kernel.entryInFile + at,
                                   instruction.text, reason));
    }
    at += instruction.size;
  }
}

static u64 numberIn(msgpack::DocNode &node) {
  return node.getKind() == msgpack::Type::UInt ? node.getUInt() : 0;
}

static StringRef stringIn(msgpack::DocNode &node) {
  return node.isString() ? node.getString() : "";
}

/// Creates the kernels that the metadata note lists.
static Error readMetadata(StringRef note, StringMap<Kernel> &kernels) {
  msgpack::Document document;
  if (!document.readFromBlob(note, /*Multi=*/false))
    return createStringError("the metadata is malformed");
  constexpr bool orEmpty = true;
  for (msgpack::DocNode &node :
       document.getRoot().getMap(orEmpty)["amdhsa.kernels"].getArray(orEmpty)) {
    msgpack::MapDocNode &fields = node.getMap(orEmpty);
    Kernel &kernel = kernels[stringIn(fields[".name"])];
    kernel.name = stringIn(fields[".name"]);
    kernel.maxItems = numberIn(fields[".max_flat_workgroup_size"]);
    kernel.requiredItems =
        numberIn(fields[".reqd_workgroup_size"].getArray(orEmpty)[0]);
    for (msgpack::DocNode &entry : fields[".args"].getArray(orEmpty)) {
      msgpack::MapDocNode &argument = entry.getMap(orEmpty);
      StringRef kind = stringIn(argument[".value_kind"]);
      u64 offset = numberIn(argument[".offset"]),
          size = numberIn(argument[".size"]);
      if (kind.starts_with("hidden_"))
        kernel.hiddenArguments.push_back({kind.str(), offset, size});
      else
        kernel.argumentBytes = std::max(kernel.argumentBytes, offset + size);
    }
  }
  return Error::success();
}

/// Copies the segments into one allocation at `base`, and reads the metadata.
static Error loadSegments(const ElfFile &file, DeviceMemory &memory, u64 &base,
                          StringMap<Kernel> &kernels) {
  ElfFile::Elf_Phdr_Range segments;
  if (Error error = file.program_headers().moveInto(segments))
    return error;
  u64 size = 0;
  for (const ElfFile::Elf_Phdr &segment : segments)
    size = std::max<u64>(size, segment.p_vaddr + segment.p_memsz);
  base = memory.allocate(size);

  for (const ElfFile::Elf_Phdr &segment : segments) {
    ArrayRef<u8> bytes;
    if (Error error = file.getSegmentContents(segment).moveInto(bytes))
      return error;
    if (segment.p_type == ELF::PT_LOAD && segment.p_memsz) {
      char *target = memory.find(base + segment.p_vaddr, segment.p_memsz);
      if (!target || bytes.size() > segment.p_memsz)
        return createStringError("a segment does not fit");
      std::fill(copy(bytes, target), target + segment.p_memsz, 0);
    } else if (segment.p_type == ELF::PT_NOTE) {
      Error error = Error::success();
      StringRef metadata;
      for (const ElfFile::Elf_Note &note : file.notes(segment, error))
        if (note.getType() == ELF::NT_AMDGPU_METADATA)
          metadata = note.getDescAsStringRef(4);
      if (!error && !metadata.empty())
        error = readMetadata(metadata, kernels);
      if (error)
        return error;
    }
  }
  return Error::success();
}

/// Collects the dynamic symbols, which are all that a loader sees.
static Error readSymbols(const ElfFile &file,
                         StringMap<ElfFile::Elf_Sym> &found) {
  ElfFile::Elf_Shdr_Range sections;
  if (Error error = file.sections().moveInto(sections))
    return error;
  for (const ElfFile::Elf_Shdr &section : sections) {
    if (section.sh_type == ELF::SHT_RELA && section.sh_size)
      return createStringError(
          "relocations are not emulated; is a symbol undefined?");
    if (section.sh_type != ELF::SHT_DYNSYM)
      continue;
    ElfFile::Elf_Sym_Range symbols;
    StringRef names, name;
    if (Error error = file.symbols(&section).moveInto(symbols))
      return error;
    if (Error error = file.getStringTableForSymtab(section).moveInto(names))
      return error;
    for (const ElfFile::Elf_Sym &symbol : symbols) {
      if (Error error = symbol.getName(names).moveInto(name))
        return error;
      found[name] = symbol;
    }
  }
  return Error::success();
}

std::optional<unsigned> CodeObject::machineOf(const void *image) {
  if (std::strncmp(static_cast<const char *>(image), ELF::ElfMagic, 4) != 0)
    return std::nullopt;
  ELF::Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof(header));
  if (header.e_machine != ELF::EM_AMDGPU || header.e_type != ELF::ET_DYN)
    return std::nullopt;
  return header.e_flags & ELF::EF_AMDGPU_MACH;
}

CodeObject::~CodeObject() { memory.release(base); }

Error CodeObject::load(const void *image, const Chip &chip) {
  // HIP is not told the size. The section headers come last, and the copy is
  // aligned.
  ELF::Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof(header));
  std::string bytes(static_cast<const char *>(image),
                    header.e_shoff + u64(header.e_shnum) * header.e_shentsize);
  Expected<ElfFile> file = ElfFile::create(bytes);
  if (!file)
    return file.takeError();
  StringMap<ElfFile::Elf_Sym> symbols;
  if (Error error = loadSegments(*file, memory, base, kernels))
    return error;
  if (Error error = readSymbols(*file, symbols))
    return error;

  KernelReader reader(chip);
  for (auto &entry : kernels) {
    Kernel &kernel = entry.second;
    u64 address = base + symbols[kernel.name + ".kd"].st_value,
        size = symbols[kernel.name].st_size;
    const char *descriptor = memory.find(address, sizeof(kernel.descriptor));
    if (descriptor)
      std::memcpy(&kernel.descriptor, descriptor, sizeof(kernel.descriptor));
    kernel.chip = &chip;
    kernel.entry = address + kernel.descriptor.kernel_code_entry_byte_offset;
    kernel.entryInFile = kernel.entry - base;
    char *code = memory.find(kernel.entry, size);
    if (address == base || !descriptor || !size || !code)
      return createStringError("kernel '" + kernel.name +
                               "' has no descriptor or no code");
    // Scratch comes with instructions of its own, which need no report.
    size_t earlier = reader.problems.size();
    reader.checkDescriptor(kernel);
    if (reader.problems.size() == earlier)
      reader.decode(kernel, {reinterpret_cast<u8 *>(code), size});
  }
  if (reader.problems.empty())
    return Error::success();
  return createStringError(join(reader.problems, "\n"));
}

} // namespace qdialect::emulator
