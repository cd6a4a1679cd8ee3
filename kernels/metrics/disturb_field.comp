// Changes every value of an FP32 field by a random share of itself, in place, as rounding would.
#version 460
#include "lib/kernel.glsl"
#include "lib/lattice.glsl"

layout(push_constant) uniform DisturbBlock {
  DisturbParams disturb;
};
layout(binding = 0, rgba32f) restrict uniform image3D field;

void main() {
  ivec3 cell = ownCell(0);
  if (!inside(cell, disturb.size)) return;
  vec4 value = imageLoad(field, cell);
  imageStore(field, cell, value + value * disturb.amplitude * latticeValues(cell, disturb.seed));
}
