// An FP16 array in the packed layout beside FP32 ones, and the power of two that it is scaled by.
#ifndef SCALED_GLSL
#define SCALED_GLSL
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

// An image, because Vulkan guarantees only four buffers.
layout(binding = 0) uniform sampler3D scaleImage;
layout(binding = 4) restrict buffer ScaledBlock {
  uvec2 scaledQuads[];
};

float scale() {
  return texelFetch(scaleImage, ivec3(0), 0).x;
}

#define SCALED(run) scaledQuads[packedQuad(solver.level.size, run.at, run.colour)]

#endif
