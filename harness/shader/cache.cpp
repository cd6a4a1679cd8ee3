#include "shader/cache.hpp"

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace pyro::shader {

// A line with the hash of the rest, a line of JSON, and the SPIR-V.
std::string Compiled::encode() const {
  const std::string rest = oneLine(JsonArray{warnings, compiler, inputs}) + "\n" + spirv;
  return hashText(rest) + "\n" + rest;
}

std::optional<Compiled> Compiled::decode(std::string_view bytes) {
  const std::string_view rest = bytes.substr(bytes.find('\n') + 1);
  const size_t end = rest.find('\n');
  const Json notes = Json::parse(rest.substr(0, end), nullptr, false);
  if (!bytes.starts_with(hashText(rest)) || !notes.is_array() || notes.size() != 3)
    return std::nullopt;
  return Compiled{std::string(rest.substr(end + 1)), notes[0].get<std::vector<std::string>>(),
                  notes[1].get<std::string>(), notes[2]};
}

Cache::Cache() {
  if (const auto own = environmentVariable("PYROBENCH_CACHE")) {
    folder_ = *own;
  } else if (const std::optional<Path> caches = userCacheFolder()) {
    folder_ = *caches / "pyrobench";
  }
}

std::optional<Compiled> Cache::find(const std::string& key) const {
  if (folder_.empty() || !pathExists(folder_ / key)) return std::nullopt;
  try {
    return Compiled::decode(readFile(folder_ / key));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Cache::keep(const std::string& key, const Compiled& compiled) {
  try {
    if (!folder_.empty()) writeFile(folder_ / key, compiled.encode());
  } catch (const WriteError&) {
    folder_.clear();
  }
}

}  // namespace pyro::shader
