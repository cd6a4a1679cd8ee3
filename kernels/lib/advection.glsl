#ifndef ADVECTION_GLSL
#define ADVECTION_GLSL
#include "lib/step.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D scalars;

bvec3 openBelow() {
  return bvec3(!isWall(0), !isWall(2), !isWall(4));
}

bvec3 openAbove() {
  return bvec3(!isWall(1), !isWall(3), !isWall(5));
}

// How far a position lies beyond the open faces of each axis, after they are moved in by `inset`.
vec3 beyondOpenFaces(vec3 position, float inset) {
  return max(mix(vec3(0.0), inset - position, openBelow()),
             mix(vec3(0.0), position + inset - vec3(grid.size), openAbove()));
}

bool crossesOpenFace(vec3 position) {
  return any(greaterThan(beyondOpenFaces(position, 0.0), vec3(0.0)));
}

// The cells beyond an open face hold the initial air, and enter the interpolation.
float enteringShare(vec3 source) {
  vec3 kept = 1.0 - clamp(beyondOpenFaces(source, 0.5), 0.0, 1.0);
  return 1.0 - kept.x * kept.y * kept.z;
}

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
