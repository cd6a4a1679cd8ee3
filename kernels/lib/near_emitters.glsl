#ifndef NEAR_EMITTERS_GLSL
#define NEAR_EMITTERS_GLSL
#include "lib/step.glsl"

// Whether an active emitter may reach any of the cells from `first` to `last`.
bool nearAnEmitter(ivec3 first, ivec3 last) {
  for (uint remaining = grid.activeEmitters; remaining != 0u; remaining &= remaining - 1u) {
    EmitterParams emitter = scene.emitters[findLSB(remaining)];
    EmitterShape swept = scene.emitterShapes[findLSB(remaining)];
    vec3 nearest = clamp(emitter.center, metresOf(first), metresOf(last));
    if (SHAPES ? all(lessThan(swept.low, metresOf(last))) && all(greaterThan(swept.high, metresOf(first)))
               : distance(nearest, emitter.center) < 1.125 * emitter.radius) return true;
  }
  return false;
}

#endif
