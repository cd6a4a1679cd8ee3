// The curl, with its magnitude in the fourth channel.
// permute: field levels
#version 460
#define Lateral vec4
#define LATERAL xyzw
#include "lib/neighbours.glsl"
#include "lib/vorticity.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D curlImage;

void main() {
  if (!enterCells()) return;
  gatherNeighbours(velocity);
  FOR_EACH_OWN(i) {
    vec3 curl = curlOf(across(i, 0).xyz, across(i, 1).xyz, across(i, 2).xyz);
    STORE(curlImage, ownCell(i), vec4(curl, length(curl)));
  }
}
