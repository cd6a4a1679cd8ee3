#include "gpu/shader_library.hpp"

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::gpu {

ShaderLibrary::ShaderLibrary(const UserShaders& users) {
  std::map<std::string, std::string_view> embedded;
  for (const EmbeddedFile& file : embeddedShaders()) {
    embedded.emplace(file.name, file.bytes);
    add(std::string(file.name), file.bytes, std::nullopt);
  }
  // A variant's files count under their folder's name.
  std::map<std::string, std::string_view> hashed = embedded;
  for (const auto& [folder, files] : users) {
    for (const auto& [name, file] : files) {
      hashed[folder.empty() ? name : fmt::format("{}.{}", name, folder)] = file.bytes;
      Shader shader = parseShader(name, file.bytes, file.entry);
      if (!embedded.contains(name)) {
        add(name, {}, std::move(shader));
      } else if (!folder.empty() || file.bytes != embedded[name]) {
        replacements_[folder].emplace(name, std::move(shader));
      }
    }
  }
  std::string hashes;
  for (const auto& [name, bytes] : hashed) {
    const std::string own = hashText(bytes);
    hashes += name.substr(0, name.find(".spv") + 4) + own;
    std::string& ofKernel = kernelHashes_[name.substr(0, name.find('.'))];
    ofKernel = hashText(ofKernel.append(own));
  }
  hash_ = hashText(hashes);
}

void ShaderLibrary::add(const std::string& fileName, std::string_view bytes,
                        std::optional<Shader> parsed) {
  const std::vector<std::string> parts = split(fileName, '.');
  forms_.emplace(parts.front(),
                 Form{fileName, {parts.begin() + 1, parts.end() - 1}, bytes, std::move(parsed)});
}

const Shader& ShaderLibrary::find(std::string_view kernel, const Tags& tags, ShaderSet set,
                                  const std::string& folder) const {
  const auto isWanted = [&](const std::string& tag) { return std::ranges::count(tags, tag) > 0; };
  const Form* best = nullptr;
  for (auto [entry, end] = forms_.equal_range(kernel); entry != end; ++entry) {
    const Form& form = entry->second;
    if (std::ranges::all_of(form.tags, isWanted) && (!best || form.tags.size() > best->tags.size()))
      best = &form;
  }
  if (!best) throw DeviceError("no kernel file is named {}.comp", kernel);
  for (const std::string& source : {folder, std::string()}) {
    const auto files = replacements_.find(source);
    if (set == ShaderSet::chosen && files != replacements_.end() &&
        files->second.contains(best->fileName))
      return files->second.at(best->fileName);
  }
  return best->parsed ? *best->parsed
                      : best->parsed.emplace(parseShader(best->fileName, best->bytes));
}

}  // namespace pyro::gpu
