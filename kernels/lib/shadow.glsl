// What the kernels that make the shadow volume share.
#ifndef SHADOW_GLSL
#define SHADOW_GLSL
#include "lib/scene.glsl"
#include "lib/own_block.glsl"

layout(push_constant) uniform ShadowBlock {
  ShadowParams shadow;
};
layout(binding = 1) uniform sampler3D source;
layout(binding = 2, SCALAR_FORMAT) restrict writeonly uniform image3D target;

vec3 placeOf(ivec3 cell) {
  return (vec3(cell) + 0.5) * shadow.texel;
}

void store(ivec3 cell, float value) {
  STORE_OWN(target, cell, shadow.size, vec4(value));
}

#endif
