#ifndef ADVECTION_GLSL
#define ADVECTION_GLSL
#include "lib/open_faces.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D scalars;

// Of the last step.
vec3 velocityOf(ivec3 cell) {
#if ADAPTIVE
  return fetchInLevels(SOURCE, velocity, ownLevel, cell).xyz;
#else
  return fetch(velocity, cell).xyz;
#endif
}

// At a position in the cells of the velocity. `table` matters only if that is adaptive.
vec3 filteredFlow(int table, sampler3D field, vec3 position) {
#if ADAPTIVE
  return filteredInLevels(table, field, ownLevel, position).xyz;
#else
  return filtered(field, position * grid.texel).xyz;
#endif
}

Fluid semiLagrangian(ivec3 cell) {
  vec3 source = vec3(cell) + 0.5 - velocityOf(cell) * grid.cellsPerSpeed;
  Fluid fluid = Fluid(filteredFlow(SOURCE, velocity, source), filtered(scalars, source * grid.texel));
  float entering = enteringShare(source);
  fluid.velocity += entering * (scene.initialVelocity - fluid.velocity);
  fluid.scalars += entering * (scene.initialScalars - fluid.scalars);
  return fluid;
}

#endif
