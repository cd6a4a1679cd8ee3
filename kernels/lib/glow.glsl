#ifndef GLOW_GLSL
#define GLOW_GLSL
#include "lib/kernel.glsl"

vec3 glowAt(sampler3D blackbody, float temperature) {
  float entry = temperature / BLACKBODY_STEP_KELVIN + 0.5;
  return textureLod(blackbody, vec3(entry / BLACKBODY_ENTRIES, 0.5, 0.5), 0.0).rgb;
}

#endif
