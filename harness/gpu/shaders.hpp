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
  glm::ivec3 fixedGroup{0};  // its local_size, and 0 on each axis that it leaves to the tuning

  // The tuning as this shader really runs, if it fixes its group or the cells of a thread. Fails if
  // the kernel or the device cannot take that.
  Tuning adapt(Tuning tuning, const Kernel& kernel, const Limits& limits) const;
};

Shader parseShader(std::string fileName, std::string_view bytes);

// The embedded shaders, with those of a folder in place of their namesakes.
class ShaderLibrary {
 public:
  explicit ShaderLibrary(const std::string& overrideFolder);

  const Shader& find(std::string_view name, Formats formats) const;
  const std::string& hash() const { return hash_; }
  // For each kernel, over all the formats that it is compiled for.
  const std::map<std::string, std::string>& kernelHashes() const { return kernelHashes_; }
  bool hasReplacements() const { return !replacements_.empty(); }

 private:
  std::multimap<std::string, Shader, std::less<>> embedded_;  // by kernel
  std::map<std::string, Shader> replacements_;                // by file
  std::string hash_;
  std::map<std::string, std::string> kernelHashes_;
};

}  // namespace pyro::gpu
