// From the partial norms of the residual, a scale at which its correction just fits FP16.
#version 460
#include "lib/reduce.glsl"

layout(push_constant) uniform NormBlock {
  int partialCount;
  float wantedNorm;
};

layout(binding = 1, r32f) restrict writeonly uniform image3D scale;

void main() {
  float squares = sumOfPartials(partialCount).sums.x;
  // A power of two changes no digit.
  float power = uintBitsToFloat(floatBitsToUint(wantedNorm * inversesqrt(max(squares, 1e-36))) & 0x7F800000u);
  if (gl_LocalInvocationIndex == 0u) imageStore(scale, ivec3(0), vec4(power));
}
