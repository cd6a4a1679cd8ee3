// Advection of scalars that are stored apart from their velocity: in blocks, or on a finer grid.
#ifndef CARRIED_GLSL
#define CARRIED_GLSL
#include "lib/advection.glsl"
#include "lib/storage.glsl"

// How far the flow moves a cell in a step, in cells.
vec3 shiftAt(ivec3 cell) {
  if (RATIO == 1) return velocityOf(cell) * grid.cellsPerSpeed;
  vec3 position = vec3(cell) + 0.5;
  // Between a wall and the first coarse centre, the flow across the wall fades to nothing.
  vec3 toWall = min(mix(position, vec3(RATIO), openBelow()),
                    mix(vec3(grid.size) - position, vec3(RATIO), openAbove()));
#if ADAPTIVE
  vec3 flow = filteredFlow(SOURCE, velocity, position / RATIO);
#else
  vec3 flow = filtered(velocity, position * grid.velocityTexel).xyz;
#endif
  return flow * min(toWall * (2.0 / RATIO), 1.0) * grid.cellsPerSpeed;
}

vec4 advectedScalars(ivec3 cell) {
  vec3 source = vec3(cell) + 0.5 - shiftAt(cell);
  vec4 values = filteredStored(SOURCE, scalars, source * grid.texel);
  return values + enteringShare(source) * (scene.initialScalars - values);
}

#endif
