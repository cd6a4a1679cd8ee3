// What a shader's instructions really do with a buffer or an image. Declarations say less: few
// shaders mark their inputs `readonly`, and HLSL cannot mark an output `writeonly`.
#pragma once

#include "shader/module.hpp"

namespace pyro::shader {

struct Access {
  bool reads = false;
  bool writes = false;
  // It stores items at places that an atomic counter hands out, so their order is left to chance.
  bool appends = false;
};

// An instruction that is not understood counts as reading, and as writing if the declaration allows
// it.
Access accessOf(const Module& module, const Declaration& declared);

// Whether it follows a buffer reference that it has read from a buffer or from a uniform block.
bool followsStoredAddresses(const Module& module);

}  // namespace pyro::shader
