// An FP16 array in the packed layout beside FP32 ones, and the power of two that it is scaled by.
#ifndef SCALED_GLSL
#define SCALED_GLSL
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

layout(binding = 0) uniform ScaleBlock {
  float scale;
};
layout(binding = 4) restrict buffer ScaledBlock {
  uvec2 scaledQuads[];
};

#define SCALED(run) scaledQuads[packedQuad(solver.level.size, run.at, run.colour)]

#endif
