#include "shader/library.hpp"

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace pyro::shader {

Library::Library(const UserFiles& users) {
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
      Module shader = parseModule(name, file.bytes, file.entry);
      shader.isRobust = file.isRobust;
      if (file.isRobust) needs_.emplace(robustAccess);
      if (!file.compiler.empty()) compilers_.insert(file.compiler);
      if (!embedded.contains(name)) {
        formHashes_[Path(name).stem()] = hashText(file.bytes);
        add(name, {}, std::move(shader));
      } else if (!folder.empty() || file.bytes != embedded[name]) {
        replacements_[folder].emplace(name, std::move(shader));
      }
    }
  }
  std::string hashes;
  for (const auto& [name, bytes] : hashed) {
    const std::string ofFile = hashText(bytes);
    const std::span code(reinterpret_cast<const uint32_t*>(bytes.data()), bytes.size() / 4);
    for (std::string& need : needsOf(code)) needs_.insert(std::move(need));
    hashes += name.substr(0, name.find(".spv") + 4) + ofFile;
    std::string& ofKernel = kernelHashes_[name.substr(0, name.find('.'))];
    ofKernel = hashText(ofKernel.append(ofFile));
  }
  hash_ = hashText(hashes);
}

void Library::add(const std::string& fileName, std::string_view bytes,
                  std::optional<Module> parsed) {
  const std::vector<std::string> parts = split(fileName, '.');
  forms_.emplace(parts.front(),
                 Form{fileName, {parts.begin() + 1, parts.end() - 1}, bytes, std::move(parsed)});
}

const Module& Library::find(std::string_view kernel, const Tags& tags, Origin origin,
                            const std::string& folder) const {
  const auto isWanted = [&](const std::string& tag) { return std::ranges::count(tags, tag) > 0; };
  const Form* best = nullptr;
  for (auto [entry, end] = forms_.equal_range(kernel); entry != end; ++entry) {
    const Form& form = entry->second;
    if (std::ranges::all_of(form.tags, isWanted) && (!best || form.tags.size() > best->tags.size()))
      best = &form;
  }
  if (!best) throw DeviceError("no kernel file is named {}.comp", kernel);
  for (const std::string_view source : {std::string_view(folder), {}}) {
    const auto files = replacements_.find(source);
    if (origin == Origin::chosen && files != replacements_.end() &&
        files->second.contains(best->fileName))
      return files->second.at(best->fileName);
  }
  if (!best->parsed)
    best->parsed.emplace(parseModule(best->fileName, best->bytes)).isEmbedded = true;
  return *best->parsed;
}

}  // namespace pyro::shader
