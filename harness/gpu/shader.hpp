#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/kernel.hpp"

namespace pyro::gpu {

enum class BindingKind {
  uniformBuffer,
  storageBuffer,
  sampledImage,
  storageImage,
  texture,
  sampler
};

// That one shader may bind.
inline constexpr uint32_t mostOfAKind = 16;

// What a shader expects at one binding.
struct Declaration {
  BindingKind kind = BindingKind::uniformBuffer;
  // Of its variables and blocks. An optimized module has none.
  std::vector<std::string> names{};
  bool writable = false;
  uint64_t blockBytes = 0;  // of a uniform buffer
  bool isVolume = true;     // of an image: a plain 3D one of floats
  // Of a storage image. It has no channels if it states none, and -1 if that is not one of ours.
  Format format{0};
  uint32_t variableId = 0;

  bool isImage() const {
    return kind == BindingKind::sampledImage || kind == BindingKind::storageImage ||
           kind == BindingKind::texture;
  }
};

// A SPIR-V module, and what it declares.
struct Shader {
  std::string fileName;
  std::vector<uint32_t> code;
  std::string entry;
  std::map<uint32_t, Declaration> bindings;
  uint32_t constantIds = 0;                // a bit for each specialization constant
  std::vector<std::string> constantNames;  // of those
  uint32_t pushBytes = 0;
  glm::ivec3 fixedGroup{0};  // its local_size, and 0 on each axis that it leaves to the tuning

  // It never learns which group a thread is in, so any shape gives the same results.
  bool ignoresGroups = false;

  // The tuning as this shader really runs, if it fixes its group or the cells of a thread. Fails if
  // the kernel or the device cannot take that.
  Tuning adapt(Tuning tuning, const Kernel& kernel, const Limits& limits) const;
};

// Binding b of descriptor set s becomes binding 16 s + b of the only set.
Shader parseShader(std::string fileName, std::string_view bytes, const std::string& entry = "");

}  // namespace pyro::gpu
