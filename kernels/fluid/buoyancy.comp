// Buoyancy and weight. It also moves the burnt fuel into the velocity's spare channel.
// permute: field
#version 460
#include "lib/reaction.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D scalars;
layout(binding = 4) uniform sampler3D burnImage;
layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  vec4 result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 cell = ownCell(i);
    Fluid fluid = Fluid(fetch(velocity, cell).xyz, fetch(scalars, cell));
    result[i] = vec4(buoyed(fluid), fetch(burnImage, cell).x);
  }
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), result[i]);
}
