#include "gpu/shaders.hpp"

#include <algorithm>
#include <span>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "shared/params.h"

namespace pyro::gpu {
namespace {

// The few numbers of the SPIR-V specification that are needed to list a module's interface.
constexpr uint32_t spirvMagic = 0x07230203;
constexpr size_t headerWords = 5;
enum Opcode : uint32_t {
  opExecutionMode = 16,
  opTypeImage = 25,
  opTypePointer = 32,
  opConstant = 43,
  opConstantComposite = 44,
  opSpecConstant = 50,
  opSpecConstantComposite = 51,
  opFunctionEnd = 56,
  opVariable = 59,
  opDecorate = 71,
  opMemberDecorate = 72
};
enum Decoration : uint32_t { specId = 1, builtIn = 11, binding = 33, offset = 35 };
constexpr uint32_t localSizeMode = 17;
constexpr uint32_t workgroupSizeBuiltIn = 25;
enum StorageClass : uint32_t {
  uniformConstant = 0,
  uniform = 2,
  pushConstant = 9,
  storageBuffer = 12
};

class Reflection {
 public:
  explicit Reflection(Shader& shader) : shader_(shader) {}

  void read(uint32_t opcode, std::span<const uint32_t> operands) {
    if (operands.size() < 3) return;
    if (opcode == opDecorate && operands[1] == binding) slots_[operands[0]] = operands[2];
    if (opcode == opDecorate && operands[1] == specId) {
      shader_.constantIds |= 1U << (operands[2] & 31U);
      specIds_[operands[0]] = operands[2];
    }
    readGroup(opcode, operands);
    if (opcode == opMemberDecorate && operands[2] == offset) {
      structBytes_[operands[0]] = std::max(structBytes_[operands[0]], operands.back() + 4);
    }
    if (opcode == opTypeImage) isImage_[operands[0]] = true;
    if (opcode == opTypePointer) pointees_[operands[0]] = operands[2];
    if (opcode == opVariable) declare(pointees_[operands[0]], operands[1], operands[2]);
  }

 private:
  // The WorkgroupSize built-in, which comes later in a module, overrides the LocalSize mode.
  void readGroup(uint32_t opcode, std::span<const uint32_t> operands) {
    if (opcode == opDecorate && operands[1] == builtIn && operands[2] == workgroupSizeBuiltIn)
      groupSizeId_ = operands[0];
    if (opcode == opConstant || opcode == opSpecConstant) values_[operands[1]] = operands[2];
    if (operands.size() != 5) return;
    const bool isMode = opcode == opExecutionMode && operands[1] == localSizeMode;
    const bool isBuiltIn = (opcode == opConstantComposite || opcode == opSpecConstantComposite) &&
                           operands[1] == groupSizeId_;
    for (uint32_t axis = 0; (isMode || isBuiltIn) && axis < 3; ++axis) {
      const uint32_t word = operands[2 + axis];
      const bool tuned = isBuiltIn && specIds_.contains(word) && specIds_[word] == axis;
      shader_.fixedGroup[static_cast<int>(axis)] =
          tuned ? 0 : static_cast<int>(isMode ? word : values_[word]);
    }
  }

  void declare(uint32_t type, uint32_t id, uint32_t storage) {
    if (storage == pushConstant) shader_.pushBytes = structBytes_[type];
    if (!slots_.contains(id)) return;
    BindingKind& kind = shader_.bindings[slots_[id]];
    if (storage == uniform) kind = BindingKind::uniformBuffer;
    if (storage == storageBuffer) kind = BindingKind::storageBuffer;
    if (storage == uniformConstant) {
      kind = isImage_[type] ? BindingKind::storageImage : BindingKind::sampledImage;
    }
  }

  Shader& shader_;
  std::map<uint32_t, uint32_t> slots_;
  std::map<uint32_t, uint32_t> structBytes_;
  std::map<uint32_t, uint32_t> pointees_;
  std::map<uint32_t, bool> isImage_;
  std::map<uint32_t, uint32_t> specIds_;
  std::map<uint32_t, uint32_t> values_;
  uint32_t groupSizeId_ = 0;
};

// The files' bytes, by their names.
std::map<std::string, std::string> readReplacements(const Path& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (error) throw InputError("--shaders {}: {}", folder.string(), error.message());
  std::vector<std::string> names;
  for (const EmbeddedFile& each : embeddedShaders()) names.emplace_back(each.name);
  std::map<std::string, std::string> files;
  for (const auto& entry : entries) {
    const Path& path = entry.path();
    if (path.extension() != ".spv") continue;
    if (std::ranges::count(names, path.filename().string()) == 0) {
      throw InputError("--shaders: {} has the name of no embedded shader{}", path.string(),
                       suggestion(path.filename().string(), names));
    }
    files[path.filename()] = readFile(path, size_t{64} << 20U);
  }
  if (files.empty())
    throw InputError("--shaders {}: the folder holds no .spv file", folder.string());
  return files;
}

}  // namespace

Shader parseShader(std::string fileName, std::string_view bytes) {
  Shader shader{.fileName = std::move(fileName), .code = std::vector<uint32_t>(bytes.size() / 4)};
  std::ranges::copy(bytes.substr(0, shader.code.size() * 4),
                    reinterpret_cast<char*>(shader.code.data()));
  if (shader.code.size() <= headerWords || shader.code[0] != spirvMagic) {
    throw InputError("{}: this is not a SPIR-V file", shader.fileName);
  }
  Reflection reflection(shader);
  uint32_t opcode = 0;
  auto rest = std::span<const uint32_t>(shader.code).subspan(headerWords);
  while (!rest.empty()) {
    const uint32_t length = rest[0] >> 16U;
    if (length == 0 || length > rest.size()) break;
    opcode = rest[0] & 0xFFFFU;
    reflection.read(opcode, rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
  if (!rest.empty() || opcode != opFunctionEnd || bytes.size() % 4 != 0) {
    throw InputError("{}: the SPIR-V is cut off or damaged", shader.fileName);
  }
  return shader;
}

Tuning Shader::adapt(Tuning tuning, const Kernel& kernel, const Limits& limits) const {
  const glm::ivec3 planned = tuning.group;
  for (int axis = 0; axis < 3; ++axis) {
    if (fixedGroup[axis] != 0) tuning.group[axis] = fixedGroup[axis];
    const bool countsCells = (constantIds >> (CONSTANT_CELLS_X + axis) & 1U) != 0;
    if (!countsCells && !kernel.hostPlansGroups) tuning.cells[axis] = 1;
  }
  if (tuning.group == planned) return tuning;
  if (kernel.hostPlansGroups) {
    throw DeviceError(
        "{} fixes its local_size at {}, but its work is laid out for {}; declare local_size_x_id = "
        "0, local_size_y_id = 1 and local_size_z_id = 2",
        fileName, gridName(tuning.group), gridName(planned));
  }
  if (!kernel.fits(tuning, limits)) {
    throw DeviceError("{} fixes its local_size at {}, which is more than the device can run",
                      fileName, gridName(tuning.group));
  }
  return tuning;
}

ShaderLibrary::ShaderLibrary(const std::string& overrideFolder) {
  std::map<std::string, std::string> files;
  if (!overrideFolder.empty()) files = readReplacements(overrideFolder);
  for (const EmbeddedFile& file : embeddedShaders()) {
    const std::string name(file.name);
    embedded_.emplace(name.substr(0, name.find('.')), parseShader(name, file.bytes));
    const std::string& chosen = files.try_emplace(name, file.bytes).first->second;
    if (chosen != file.bytes) replacements_.emplace(name, parseShader(name, chosen));
  }
  std::string hashes;
  for (const auto& [name, bytes] : files) {
    const std::string own = hashText(bytes);
    hashes += name + own;
    std::string& ofKernel = kernelHashes_[name.substr(0, name.find('.'))];
    ofKernel = hashText(ofKernel.append(own));
  }
  hash_ = hashText(hashes);
}

const Shader& ShaderLibrary::find(std::string_view name, Formats formats) const {
  const std::array unwanted{formats.halfFields ? ".f32." : ".f16.",
                            formats.halfPressure ? ".p32." : ".p16.",
                            formats.packed ? ".image." : ".packed."};
  for (auto [entry, end] = embedded_.equal_range(name); entry != end; ++entry) {
    const std::string& file = entry->second.fileName;
    const auto isTagged = [&](const char* tag) { return file.find(tag) != std::string::npos; };
    if (std::ranges::any_of(unwanted, isTagged)) continue;
    const bool replaced = formats.set == ShaderSet::chosen && replacements_.contains(file);
    return replaced ? replacements_.at(file) : entry->second;
  }
  throw DeviceError("no kernel file is named {}.comp", name);
}

}  // namespace pyro::gpu
