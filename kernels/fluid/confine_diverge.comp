// Curl, confinement and divergence in one pass over memory.
// permute: field pressure layout
#version 460
#include "lib/step.glsl"
#define Loaded vec4
const bool SHARES_FORCE_ALONE = false;
#include "lib/confine_march.glsl"

vec4 load(ivec3 cell) {
  return fetch(velocity, cell);
}

vec4 texelOf(vec4 loaded) {
  return loaded;
}

vec4 velocityOf(vec4 loaded) {
  return loaded;
}

void finish(Confined cell) {
  imageStore(newVelocity, cell.at, storable(cell.own, cell.at));
  rhsSetCell(grid.size, cell.at, pressureSource(cell.walls, cell.faces, cell.own, cell.before, cell.after));
}
