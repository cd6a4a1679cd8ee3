// Gives each solid cell the scalars of the nearest fluid, in place.
// permute: field storage
#version 460
#include "lib/nearest_fluid.glsl"
#include "lib/obstacles.glsl"
#include "lib/own_block.glsl"

layout(binding = 2, VECTOR_FORMAT) restrict uniform image3D scalars;

// The obstacles are still where the last step left them.
bool isSolidCell(ivec3 cell) {
  return obstacleAt(metresOf(cell), grid.time - scene.dt) >= 0;
}

vec4 scalarsOf(ivec3 cell) {
  return imageLoad(scalars, texelOf(SOURCE, cell));
}

void main() {
  if (!enterBlock()) return;
  ivec3 cell = storedCell(0);
  if (!isSolidCell(cell)) return;
  STORE_CARRIED(scalars, cell, nearestFluid(cell));
}
