#include "gpu/shader_library.hpp"

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace pyro::gpu {
namespace {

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

ShaderLibrary::ShaderLibrary(const std::string& overrideFolder) {
  std::map<std::string, std::string> files;
  if (!overrideFolder.empty()) files = readReplacements(overrideFolder);
  for (const EmbeddedFile& file : embeddedShaders()) {
    const std::string name(file.name);
    const std::vector<std::string> parts = split(name, '.');
    embedded_.emplace(parts.front(),
                      Embedded{name, {parts.begin() + 1, parts.end() - 1}, file.bytes});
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

const Shader& ShaderLibrary::find(std::string_view kernel, const Tags& tags, ShaderSet set) const {
  const auto isWanted = [&](const std::string& tag) { return std::ranges::count(tags, tag) > 0; };
  for (auto [entry, end] = embedded_.equal_range(kernel); entry != end; ++entry) {
    const Embedded& file = entry->second;
    if (!std::ranges::all_of(file.tags, isWanted)) continue;
    if (set == ShaderSet::chosen && replacements_.contains(file.fileName))
      return replacements_.at(file.fileName);
    return file.parsed ? *file.parsed : file.parsed.emplace(parseShader(file.fileName, file.bytes));
  }
  throw DeviceError("no kernel file is named {}.comp", kernel);
}

}  // namespace pyro::gpu
