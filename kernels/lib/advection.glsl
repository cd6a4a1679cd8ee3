#ifndef ADVECTION_GLSL
#define ADVECTION_GLSL
#include "lib/open_faces.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D scalars;

Fluid semiLagrangian(ivec3 cell) {
  vec3 source = vec3(cell) + 0.5 - fetch(velocity, cell).xyz * grid.cellsPerSpeed;
  vec3 place = source * grid.texel;
  Fluid fluid = Fluid(filtered(velocity, place).xyz, filtered(scalars, place));
  float entering = enteringShare(source);
  fluid.velocity += entering * (scene.initialVelocity - fluid.velocity);
  fluid.scalars += entering * (scene.initialScalars - fluid.scalars);
  return fluid;
}

#endif
