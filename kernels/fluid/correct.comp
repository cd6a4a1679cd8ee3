// MacCormack's correction and limiter.
// permute: field
#version 460
#include "lib/maccormack.glsl"

layout(binding = 10, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;
layout(binding = 11, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;

void main() {
  FOR_EACH_OWN(i) {
    Fluid fluid = macCormack(ownCell(i));
    STORE(newVelocity, ownCell(i), vec4(fluid.velocity, 0.0));
    STORE(newScalars, ownCell(i), fluid.scalars);
  }
}
