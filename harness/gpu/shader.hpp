#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/kernel.hpp"

namespace pyro::gpu {

enum class BindingKind { uniformBuffer, storageBuffer, sampledImage, storageImage };

// What a shader expects at one binding.
struct Declaration {
  BindingKind kind = BindingKind::uniformBuffer;
};

// A SPIR-V module, and what it declares.
struct Shader {
  std::string fileName;
  std::vector<uint32_t> code;
  std::map<uint32_t, Declaration> bindings;
  uint32_t constantIds = 0;  // a bit for each specialization constant
  uint32_t pushBytes = 0;
  glm::ivec3 fixedGroup{0};  // its local_size, and 0 on each axis that it leaves to the tuning

  // The tuning as this shader really runs, if it fixes its group or the cells of a thread. Fails if
  // the kernel or the device cannot take that.
  Tuning adapt(Tuning tuning, const Kernel& kernel, const Limits& limits) const;
};

Shader parseShader(std::string fileName, std::string_view bytes);

}  // namespace pyro::gpu
