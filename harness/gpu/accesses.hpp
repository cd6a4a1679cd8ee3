// What a shader's instructions really do with a buffer or an image. Declarations say less: few
// shaders mark their inputs `readonly`, and HLSL cannot mark an output `writeonly`.
#pragma once

#include "gpu/interface.hpp"

namespace pyro::gpu {

struct Access {
  bool reads = false;
  bool writes = false;
  // It stores items at places that an atomic counter hands out, so their order is left to chance.
  bool appends = false;
};

// An instruction that is not understood counts as reading, and as writing if the slot allows that.
Access accessOf(const Shader& shader, const Slot& slot);

}  // namespace pyro::gpu
