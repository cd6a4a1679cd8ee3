// The curl, with its magnitude in the fourth channel.
// permute: field
#version 460
#include "lib/vorticity.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D curls;

vec3 across(ivec3 cell, int axis) {
  return fetch(velocity, cell + unitAlong(axis)).xyz - fetch(velocity, cell - unitAlong(axis)).xyz;
}

void main() {
  vec3 curl[CELLS];
  FOR_EACH_OWN(i) {
    curl[i] = curlOf(across(ownCell(i), 0), across(ownCell(i), 1), across(ownCell(i), 2));
  }
  FOR_EACH_OWN(i) STORE(curls, ownCell(i), vec4(curl[i], length(curl[i])));
}
