#ifndef EMITTERS_GLSL
#define EMITTERS_GLSL
#include "lib/step.glsl"

// Four values from -1 to 1 for a lattice point, from the bytes of an integer hash.
vec4 latticeValues(ivec3 point, uint seed) {
  uvec3 at = uvec3(point);
  uint hash = at.x * 0x8DA6B343u + at.y * 0xD8163841u + at.z * 0xCB1AB31Fu + seed * 0x9E3779B9u;
  hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
  return 2.0 * unpackUnorm4x8(hash ^ hash >> 16) - 1.0;
}

vec4 valueNoise(vec3 position, uint seed) {
  vec3 blend = smoothstep(0.0, 1.0, fract(position));
  vec4 noise = vec4(0.0);
  for (int corner = 0; corner < 8; ++corner) {
    ivec3 offset = cornerOffset(corner);
    vec3 weight = mix(1.0 - blend, blend, bvec3(offset));
    noise += weight.x * weight.y * weight.z * latticeValues(ivec3(floor(position)) + offset, seed);
  }
  return noise;
}

Fluid emitted(Fluid fluid, ivec3 cell) {
  for (uint remaining = grid.activeEmitters; remaining != 0u; remaining &= remaining - 1u) {
    EmitterParams emitter = scene.emitters[findLSB(remaining)];
    vec3 offset = (metresOf(cell) - emitter.center) / emitter.radius;
    float coverage = 1.0 - smoothstep(0.875, 1.125, length(offset));
    if (coverage <= 0.0) continue;
    vec4 noise = emitter.noise * valueNoise(offset / 0.4, emitter.seed);
    fluid.scalars = max(fluid.scalars, coverage * (1.0 + noise.w) * emitter.scalars);
    vec3 velocity = emitter.velocity + length(emitter.velocity) * noise.xyz;
    fluid.velocity = mix(fluid.velocity, velocity, coverage);
  }
  return fluid;
}

#endif
