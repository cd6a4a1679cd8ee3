#pragma once

#include "gpu/shader.hpp"

namespace pyro::gpu {

// A reference must not inherit the faults of the shaders that it judges, so it takes the embedded
// ones. All else takes those that the user chose.
enum class ShaderSet { chosen, embedded };

// A kernel is compiled once for each combination of its axes in kernels/axes.json, into a file such
// as gradient.f16.p32.packed.spv. These are the choices on the axes, such as "f16".
using Tags = std::vector<std::string_view>;

// The embedded shaders and the user's.
class ShaderLibrary {
 public:
  explicit ShaderLibrary(const UserShaders& users);

  // The compiled form of the kernel that has the most of these tags, and no others. A replacement
  // in the variant's `folder` comes before one for all variants.
  const Shader& find(std::string_view kernel, const Tags& tags = {},
                     ShaderSet set = ShaderSet::chosen, const std::string& folder = "") const;
  const std::string& hash() const { return hash_; }
  // For each kernel, over all its compiled forms.
  const std::map<std::string, std::string>& kernelHashes() const { return kernelHashes_; }
  bool hasReplacements(const std::string& folder) const {
    return replacements_.contains("") || replacements_.contains(folder);
  }

 private:
  struct Form {
    std::string fileName;
    std::vector<std::string> tags;
    std::string_view bytes;
    mutable std::optional<Shader> parsed{};  // on first use, since a process uses few
  };

  void add(const std::string& fileName, std::string_view bytes, std::optional<Shader> parsed);

  std::multimap<std::string, Form, std::less<>> forms_;                // by kernel
  std::map<std::string, std::map<std::string, Shader>> replacements_;  // by folder and file
  std::string hash_;
  std::map<std::string, std::string> kernelHashes_;
};

}  // namespace pyro::gpu
