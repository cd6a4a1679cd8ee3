#pragma once

#include <optional>

#include "base/files.hpp"
#include "base/json.hpp"

namespace pyro::shader {

// What a compiler has made of a shader.
struct Compiled {
  std::string spirv;
  std::vector<std::string> warnings{};
  // These two are for a compiler of the user's: its version, and a hash for each path that it read.
  std::string compiler{};
  Json inputs = Json::object();

  std::string encode() const;
  // Nothing if the bytes are damaged.
  static std::optional<Compiled> decode(std::string_view bytes);
};

// Compiled shaders by the hash of their requests. It only saves time, so it may be missing, damaged
// or full.
class Cache {
 public:
  Cache();

  std::optional<Compiled> find(const std::string& key) const;
  void keep(const std::string& key, const Compiled& compiled);

 private:
  Path folder_;
};

}  // namespace pyro::shader
