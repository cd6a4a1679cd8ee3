// The copy that bandwidths are compared with. If `repeats` is 0, it fills the target with noise.
#version 460
#include "lib/kernel.glsl"

layout(push_constant) uniform ProbeBlock {
  ProbeParams probe;
};
layout(binding = 0) restrict readonly buffer SourceBlock {
  uvec4 source[];
};
layout(binding = 1) restrict writeonly buffer TargetBlock {
  uvec4 target[];
};

void main() {
  ivec3 at = ownCell(0);
  if (!inside(at, probe.size)) return;
  uint index = uint(at.y * probe.size.x + at.x);
  // Memory that holds only zeros or a pattern can be faster than real data.
  target[index] = probe.repeats == 0 ? (4u * index + uvec4(0u, 1u, 2u, 3u)) * 0x9E3779B9u : source[index];
}
