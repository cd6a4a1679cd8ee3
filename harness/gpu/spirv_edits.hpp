// Small changes to a compiled shader.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/memory.hpp"

namespace pyro::gpu {

using Words = std::vector<uint32_t>;

bool hasBarrier(const Words& module);
bool takesFilteredSamples(const Words& module);
bool wasHlsl(const Words& module);

// Moves every descriptor set into set 0. It alone can take a module that has not been parsed.
void mergeSets(Words& module);
void setGroupSize(Words& module, glm::ivec3 size);
// Of one storage image, whatever others share its type.
void setImageFormat(Words& module, uint32_t variableId, Format format);
// Of a specialization constant.
void setDefault(Words& module, uint32_t constantId, const Numbers& value);
// Leaves each specialization constant at its default for good.
void freezeConstants(Words& module);

}  // namespace pyro::gpu
