// Filtered samples from an image that is small enough for the texture cache.
#version 460
#include "lib/field.glsl"

layout(push_constant) uniform ProbeBlock {
  ProbeParams probe;
};
layout(binding = 0) uniform sampler3D source;
layout(binding = 1) restrict writeonly buffer SinkBlock {
  vec4 sink;
};

void main() {
  vec3 place = (vec3(ownCell(0) % probe.size) + 0.8) / vec3(probe.size);
  vec4 sum = vec4(0.0);
  for (int i = 0; i < probe.repeats; ++i) sum += filtered(source, place + float(i) * 1e-4);
  // Never true when it is timed, but the compiler cannot know that.
  if (sum.x > probe.value) sink = sum;
}
