// Sums of soot, temperature, squared speed and everything else; the peak speed and largest value.
#version 460
#include "lib/reduce.glsl"

layout(binding = 1) uniform sampler3D velocity;
layout(binding = 2) uniform sampler3D scalars;

void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(cell, textureSize(velocity, 0)) {
    vec3 u = texelFetch(velocity, cell, 0).xyz;
    vec4 s = texelFetch(scalars, cell, 0);
    // max() may drop a NaN. A sum keeps it, so every channel is part of one.
    total.sums += vec4(s.w, s.z, dot(u, u), s.x + s.y);
    vec4 sizes = max(abs(s), abs(u.xyzz));
    total.more.xy = max(total.more.xy, vec2(length(u), max(max(sizes.x, sizes.y), max(sizes.z, sizes.w))));
  }
  writePartial(total, true);
}
