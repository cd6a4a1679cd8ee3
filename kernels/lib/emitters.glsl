#ifndef EMITTERS_GLSL
#define EMITTERS_GLSL
#include "lib/step.glsl"
#include "lib/lattice.glsl"
#include "lib/shapes.glsl"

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

// The most that the shape covers the point anywhere on its way through the step, so that a fast one
// leaves a trail.
float coverageOf(EmitterShape swept, vec3 point) {
  if (point != clamp(point, swept.low, swept.high)) return 0.0;
  vec3 stride = swept.shape.velocity.xyz / float(max(swept.sweepSteps, 1));
  float least = swept.edge;
  for (int i = 0; i <= swept.sweepSteps && least > -swept.edge;) {
    float gap = gapOf(swept.shape, point + float(i) * stride);
    least = min(least, gap);
    // It leaps over the places that are too far to matter.
    i += 1 + int(min(TRACE_SHARE * max(gap - swept.edge, 0.0) / max(length(stride), 1e-20), 1e6));
  }
  return 1.0 - smoothstep(-swept.edge, swept.edge, least);
}

Fluid emitted(Fluid fluid, vec3 metres) {
  for (uint remaining = grid.activeEmitters; remaining != 0u; remaining &= remaining - 1u) {
    EmitterParams emitter = scene.emitters[findLSB(remaining)];
    vec3 offset = (metres - emitter.center) / emitter.radius;
    float coverage = SHAPES ? coverageOf(scene.emitterShapes[findLSB(remaining)], metres)
                            : 1.0 - smoothstep(0.875, 1.125, length(offset));
    if (coverage <= 0.0) continue;
    vec4 noise = emitter.noise * valueNoise(offset / 0.4, emitter.seed);
    fluid.scalars = max(fluid.scalars, coverage * (1.0 + noise.w) * emitter.scalars);
    vec3 velocity = emitter.velocity + length(emitter.velocity) * noise.xyz;
    fluid.velocity = mix(fluid.velocity, velocity, coverage);
  }
  return fluid;
}

Fluid emitted(Fluid fluid, ivec3 cell) {
  return emitted(fluid, metresOf(cell));
}

#endif
