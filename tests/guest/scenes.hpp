// Each scene does one thing that real programs do, and returns the buffer with its result.
#pragma once

#include <map>

#include "gpu.hpp"

namespace guest {

using Scenes = std::map<std::string, std::function<Buffer(Gpu&)>>;

Scenes bindingScenes();
Scenes submittingScenes();

// The values of a buffer in most scenes.
inline constexpr uint32_t length = 1024;

// The push constants of most shaders.
struct Pushed {
  float gain = 1.5F;
  uint32_t count = length;
};

// Binds the kernel and the set, if there is one, and ends with a barrier.
void dispatch(VkCommandBuffer commands, const Kernel& kernel, VkDescriptorSet set,
              Pushed pushed = {});

}  // namespace guest
