// Reads of shared memory without a conflict between banks: 32 in each repeat.
#version 460
#include "lib/kernel.glsl"

layout(push_constant) uniform ProbeBlock {
  ProbeParams probe;
};
layout(binding = 0) restrict writeonly buffer SinkBlock {
  vec4 sink;
};

const uint STARTS = 128u;
shared float cells[STARTS + 32u * 32u];

void main() {
  for (uint i = gl_LocalInvocationIndex; i < cells.length(); i += gl_WorkGroupSize.x) cells[i] = 1.0 / float(i + 1u);
  barrier();
  vec4 sums = vec4(0.0);
  for (uint i = 0u; i < uint(probe.repeats); ++i) {
    uint start = (gl_LocalInvocationIndex + i) % STARTS;
    [[unroll]] for (uint k = 0u; k < 32u; ++k) sums[k % 4u] += cells[start + 32u * k];
  }
  // Never true when it is timed, but the compiler cannot know that.
  if (dot(sums, vec4(1.0)) > probe.value) sink = sums;
}
