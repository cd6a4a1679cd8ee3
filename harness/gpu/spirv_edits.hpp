// Internal to gpu/. The changes that fit a compiled shader to a dispatch.
#pragma once

#include <vector>

#include "gpu/memory.hpp"

namespace pyro::gpu {

using Words = std::vector<uint32_t>;

bool hasBarrier(const Words& module);
// In place of the size that the module fixes.
void setGroupSize(Words& module, glm::ivec3 size);
// HLSL cannot say whether an image holds FP16 or FP32, and Vulkan needs to be told.
void setImageFormat(Words& module, uint32_t typeId, Format format);

}  // namespace pyro::gpu
