// Adds up the partials of weigh_scalars. Before advection it keeps what the solids hold. After it, it
// leaves in the first partial the share by which the fluid must grow to have what they have gained.
#version 460
#include "lib/reduce.glsl"

layout(push_constant) uniform TotalBlock {
  int partialCount;
  int isAfter;
};
layout(binding = 1, rgba32f) restrict uniform image3D solidContents;

void main() {
  Partial total = sumOfPartials(partialCount);
  if (gl_LocalInvocationIndex != 0u) return;
  if (isAfter == 0) {
    imageStore(solidContents, ivec3(0), total.sums);
    return;
  }
  vec4 gained = total.sums - imageLoad(solidContents, ivec3(0));
  partials[0].sums = mix(vec4(0.0), max(gained / total.more, -1.0), greaterThan(total.more, vec4(1e-20)));
}
