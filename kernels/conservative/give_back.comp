// Grows the fuel, the oxygen and the soot by the shares from total_weights, in place.
// permute: field
#version 460
#include "lib/step.glsl"

layout(binding = 2, VECTOR_FORMAT) restrict uniform image3D scalars;
layout(binding = 3) restrict readonly buffer GrowthBlock {
  vec4 growth;
};

void main() {
  ivec3 cell = ownCell(0);
  STORE(scalars, cell, imageLoad(scalars, cell) * (1.0 + growth * vec4(1.0, 1.0, 0.0, 1.0)));
}
