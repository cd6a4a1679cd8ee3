// Vorticity confinement, from the stored curl.
// permute: field levels
#version 460
#define Lateral float
#define LATERAL w
#include "lib/neighbours.glsl"
#include "lib/vorticity.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D curlImage;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!enterCells()) return;
  vec4 result[CELLS];
  FOR_EACH_OWN(i) result[i] = fetchOwn(velocity, ownCell(i));
  gatherNeighbours(curlImage);
  FOR_EACH_OWN(i) {
    vec4 curl = neighbours[i].own;
    vec3 rise = vec3(across(i, 0).w, across(i, 1).w, across(i, 2).w);
    if (!isSolid(facesOf(ownCell(i))) && isConfined(ownCell(i))) result[i].xyz += confinement(curl.xyz, curl.w, rise);
  }
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), result[i]);
}
