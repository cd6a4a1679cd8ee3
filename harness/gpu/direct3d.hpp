// Where glslang compiles HLSL otherwise than Direct3D and Unity run it.
#pragma once

#include "gpu/spirv_edits.hpp"

namespace pyro::gpu {

// Packs its structured buffers without padding, and gives each store of three channels a fourth.
void followDirect3d(Words& module);

}  // namespace pyro::gpu
