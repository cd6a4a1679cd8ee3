#pragma once

#include "compiler/request.hpp"

namespace compiler {

// The byte at which each member with a `packoffset` starts, by its name.
using PackOffsets = std::map<std::string, uint32_t>;

// Packs structured buffers without padding, and constant buffers into rows of 16 bytes.
void packAsDirect3d(Spirv& module, const PackOffsets& offsets);

}  // namespace compiler
