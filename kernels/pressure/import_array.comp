// Copies a one-channel image of either precision into one of the solver's arrays.
// permute: pressure layout
#version 460
#include "lib/kernel.glsl"

layout(binding = 0) uniform sampler3D source;
#define ARRAY target
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  ivec3 size = textureSize(source, 0);
  if (inside(ownCell(0), size)) targetSetCell(size, ownCell(0), texelFetch(source, ownCell(0), 0).x);
}
