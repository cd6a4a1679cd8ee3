// Reads a buffer that is larger than the last-level cache. Writing it would leave the cache dirty,
// and the next kernel would pay for that.
#version 460
#include "lib/kernel.glsl"

layout(push_constant) uniform ProbeBlock {
  ProbeParams probe;
};
layout(binding = 0) restrict readonly buffer SourceBlock {
  uvec4 source[];
};
layout(binding = 1) restrict writeonly buffer SinkBlock {
  vec4 sink;
};

void main() {
  ivec2 at = ownCell(0).xy;
  vec4 values = vec4(source[at.y * probe.size.x + at.x]);
  if (dot(values, vec4(1.0)) > probe.value) sink = values;
}
