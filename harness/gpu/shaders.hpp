#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/kernel.hpp"

namespace pyro::gpu {

enum class BindingKind { uniformBuffer, storageBuffer, sampledImage, storageImage };

// A SPIR-V module, and what it declares.
struct Shader {
  std::string fileName;
  std::vector<uint32_t> code;
  std::map<uint32_t, BindingKind> bindings;
  uint32_t constantIds = 0;  // a bit for each specialization constant
  uint32_t pushBytes = 0;    // at least this many: the last member counts as one word
};

Shader parseShader(std::string fileName, std::string_view bytes);

// The embedded shaders, with those of a folder in place of their namesakes.
class ShaderLibrary {
 public:
  explicit ShaderLibrary(const std::string& overrideFolder);

  const Shader& find(std::string_view name, Formats formats) const;
  const std::string& hash() const { return hash_; }

 private:
  std::multimap<std::string, Shader, std::less<>> shaders_;
  std::string hash_;
};

}  // namespace pyro::gpu
