#include "gpu/shaders.hpp"

#include <algorithm>
#include <span>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace pyro::gpu {
namespace {

// The few numbers of the SPIR-V specification that are needed to list a module's interface.
constexpr uint32_t spirvMagic = 0x07230203;
constexpr size_t headerWords = 5;
enum Opcode : uint32_t {
  opTypeImage = 25,
  opTypePointer = 32,
  opFunctionEnd = 56,
  opVariable = 59,
  opDecorate = 71,
  opMemberDecorate = 72
};
enum Decoration : uint32_t { specId = 1, binding = 33, offset = 35 };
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
    if (opcode == opDecorate && operands[1] == specId)
      shader_.constantIds |= 1U << (operands[2] & 31U);
    if (opcode == opMemberDecorate && operands[2] == offset) {
      structBytes_[operands[0]] = std::max(structBytes_[operands[0]], operands.back() + 4);
    }
    if (opcode == opTypeImage) isImage_[operands[0]] = true;
    if (opcode == opTypePointer) pointees_[operands[0]] = operands[2];
    if (opcode == opVariable) declare(pointees_[operands[0]], operands[1], operands[2]);
  }

 private:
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
};

void replaceFromFolder(std::map<std::string, std::string>& files, const Path& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (error) throw InputError("--shaders {}: {}", folder.string(), error.message());
  bool replaced = false;
  for (const auto& entry : entries) {
    const Path& path = entry.path();
    if (path.extension() != ".spv") continue;
    const auto file = files.find(path.filename());
    if (file == files.end()) {
      std::vector<std::string> names;
      for (const EmbeddedFile& each : embeddedShaders()) names.emplace_back(each.name);
      throw InputError("--shaders: {} has the name of no embedded shader{}", path.string(),
                       suggestion(path.filename().string(), names));
    }
    file->second = readFile(path, size_t{64} << 20U);
    replaced = true;
  }
  if (!replaced) throw InputError("--shaders {}: the folder holds no .spv file", folder.string());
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

ShaderLibrary::ShaderLibrary(const std::string& overrideFolder) {
  std::map<std::string, std::string> files;
  for (const EmbeddedFile& file : embeddedShaders()) files.emplace(file.name, file.bytes);
  if (!overrideFolder.empty()) replaceFromFolder(files, overrideFolder);
  std::string hashes;
  for (const auto& [name, bytes] : files) {
    shaders_.emplace(name.substr(0, name.find('.')), parseShader(name, bytes));
    hashes += name + hashText(bytes);
  }
  hash_ = hashText(hashes);
}

const Shader& ShaderLibrary::find(std::string_view name, Formats formats) const {
  const std::array unwanted{formats.halfFields ? ".f32." : ".f16.",
                            formats.halfPressure ? ".p32." : ".p16.",
                            formats.packed ? ".image." : ".packed."};
  for (auto [entry, end] = shaders_.equal_range(name); entry != end; ++entry) {
    const std::string& file = entry->second.fileName;
    const auto isTagged = [&](const char* tag) { return file.find(tag) != std::string::npos; };
    if (std::ranges::none_of(unwanted, isTagged)) return entry->second;
  }
  throw DeviceError("no kernel file is named {}.comp", name);
}

}  // namespace pyro::gpu
