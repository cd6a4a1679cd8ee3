// Adds the fluid's soot to the first two sums, with a weight for each, and its burnt fuel to the first.
// permute: storage
#version 460
#include "lib/faces.glsl"
#include "lib/reduce.glsl"
#include "lib/storage.glsl"

layout(push_constant) uniform CountBlock {
  CountParams count;
};
layout(binding = 2) uniform sampler3D scalars;
layout(binding = 3) uniform sampler3D burnImage;

void main() {
  vec2 sums = vec2(0.0);
  FOR_EACH_STRIDED(cell, count.size) {
    if (count.skipsSolids != 0 && isSolid(facesAt(count.size, 0, cell))) continue;
    ivec3 texel = texelOf(SOURCE, cell);
    if (count.sootWeights != vec2(0.0)) sums += count.sootWeights * texelFetch(scalars, texel, 0).w;
    sums.x += dot(count.burnWeights, texelFetch(burnImage, texel, 0));
  }
  addToPartial(vec4(sums, 0.0, 0.0));
}
