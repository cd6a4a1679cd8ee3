#version 460
#include "common.glsl"

// A binomial blur of 5 by 5 texels, between images of 64 by 64.
layout(binding = 3, FORMAT) uniform IMAGE source;
layout(binding = 4, FORMAT) uniform IMAGE target;

void main() {
  ivec2 place = ivec2(id % 64, id / 64);
  int weights[5] = int[](1, 4, 6, 4, fault == 11 ? 0 : 1);
  SUM(25, V(weights[k % 5] * weights[k / 5]) * imageLoad(source, clamp(place + ivec2(k % 5, k / 5) - 2, 0, 63)).x)
  if (isSkipped(id, 4096) || fault == 12 && place / 8 == ivec2(at % 8, at / 8 % 8)) return;
  imageStore(target, ivec2(placeOf(id) % 64, place.y), TEXEL(spoiled(id, sum / V(256))));
}
