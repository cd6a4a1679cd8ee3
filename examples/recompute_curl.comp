// Curl and confinement in one dispatch: each curl is computed where it is needed, and never stored.
#version 460
#include "lib/vorticity.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

vec3 curlAt(ivec3 cell) {
  cell = clamp(cell, ivec3(0), grid.size - 1);
  vec3 across[3];
  for (int axis = 0; axis < 3; ++axis) {
    across[axis] = (fetch(velocity, cell + unitAlong(axis)) - fetch(velocity, cell - unitAlong(axis))).xyz;
  }
  return curlOf(across[0], across[1], across[2]);
}

void main() {
  ivec3 cell = ownCell(0);
  vec3 rise;
  for (int axis = 0; axis < 3; ++axis) {
    rise[axis] = length(curlAt(cell + unitAlong(axis))) - length(curlAt(cell - unitAlong(axis)));
  }
  vec3 curl = curlAt(cell);
  vec4 result = fetch(velocity, cell);  // its w is the burnt fuel, which the divergence needs
  if (!isSolid(facesOf(cell))) result.xyz += confinement(curl, length(curl), rise);
  STORE(newVelocity, cell, result);
}
