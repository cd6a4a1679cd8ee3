// glslang compiles some HLSL differently from how Direct3D and Unity run it. This corrects that.
#pragma once

#include "shader/module.hpp"

namespace pyro::shader {

// Packs its structured buffers without padding, and gives each store of three channels a fourth.
void followDirect3d(Words& module);

}  // namespace pyro::shader
