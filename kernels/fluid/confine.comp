// Vorticity confinement, from the stored curl.
// permute: field
#version 460
#include "lib/vorticity.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D curls;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  vec4 result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 cell = ownCell(i);
    vec3 rise;
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      rise[axis] = fetch(curls, cell + unitAlong(axis)).w - fetch(curls, cell - unitAlong(axis)).w;
    }
    vec4 curl = fetch(curls, cell);
    result[i] = fetch(velocity, cell);
    if (!isSolid(facesOf(cell))) result[i].xyz += confinement(curl.xyz, curl.w, rise);
  }
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), result[i]);
}
