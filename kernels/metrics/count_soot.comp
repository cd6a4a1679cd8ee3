// Adds a weighted sum of the fluid's soot and of its burnt fuel to the first of the sums.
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
  float sum = 0.0;
  FOR_EACH_STRIDED(cell, count.size) {
    if (count.skipsSolids != 0 && isSolid(facesAt(count.size, 0, cell))) continue;
    ivec3 texel = texelOf(SOURCE, cell);
    if (count.sootWeight != 0.0) sum += count.sootWeight * texelFetch(scalars, texel, 0).w;
    sum += dot(count.burnWeights, texelFetch(burnImage, texel, 0));
  }
  addToPartial(vec4(sum, 0.0, 0.0, 0.0));
}
