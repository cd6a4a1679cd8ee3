#pragma once

#include "gpu/shader.hpp"

namespace pyro::gpu {

// A reference must not inherit the faults of the shaders that it judges, so it takes the embedded
// ones. All else takes those that the user chose.
enum class ShaderSet { chosen, embedded };

// A kernel is compiled once for each combination of its axes in kernels/axes.json, into a file such
// as gradient.f16.p32.packed.spv. These are the choices on the axes, such as "f16".
using Tags = std::vector<std::string_view>;

// The embedded shaders, with those of a folder in place of their namesakes.
class ShaderLibrary {
 public:
  explicit ShaderLibrary(const std::string& overrideFolder);

  // The compiled form of the kernel that has no tag but these.
  const Shader& find(std::string_view kernel, const Tags& tags = {},
                     ShaderSet set = ShaderSet::chosen) const;
  const std::string& hash() const { return hash_; }
  // For each kernel, over all its compiled forms.
  const std::map<std::string, std::string>& kernelHashes() const { return kernelHashes_; }
  bool hasReplacements() const { return !replacements_.empty(); }

 private:
  struct Embedded {
    std::string fileName;
    std::vector<std::string> tags;
    std::string_view bytes;
    mutable std::optional<Shader> parsed{};  // on first use, since a process uses few
  };

  std::multimap<std::string, Embedded, std::less<>> embedded_;  // by kernel
  std::map<std::string, Shader> replacements_;                  // by file
  std::string hash_;
  std::map<std::string, std::string> kernelHashes_;
};

}  // namespace pyro::gpu
