// Sums of soot, temperature, squared speed and everything else; the peak speed, the largest value,
// and the cells up to the top of the smoke.
// permute: storage +flow
#version 460
#include "lib/levels.glsl"
#include "lib/reduce.glsl"
#include "lib/storage.glsl"

layout(push_constant) uniform SizeBlock {
  ivec3 size;  // of the scalars
};
layout(binding = 1) uniform sampler3D velocity;
layout(binding = 2) uniform sampler3D scalars;

float largestOf(vec4 values) {
  return max(max(abs(values.x), abs(values.y)), max(abs(values.z), abs(values.w)));
}

// max() may drop a NaN. A sum keeps it, so every channel is part of one.
void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(cell, size) {
    vec4 s = texelFetch(scalars, texelOf(SOURCE, cell), 0);
    total.sums.xyw += vec3(s.w, s.z, s.x + s.y);
    total.more.yz = max(total.more.yz, vec2(largestOf(s), s.w > VISIBLE_SOOT ? cell.y + 1 : 0));
  }
#if ADAPTIVE
  FOR_EACH_STRIDED(coarse, flowLayout.size) {
    vec3 u = fetchInLevels(SOURCE, velocity, 0, coarse).xyz;
#else
  FOR_EACH_STRIDED(coarse, textureSize(velocity, 0)) {
    vec3 u = texelFetch(velocity, coarse, 0).xyz;
#endif
    total.sums.z += dot(u, u);
    total.more.xy = max(total.more.xy, vec2(length(u), largestOf(u.xyzz)));
  }
  writePartial(total, true);
}
