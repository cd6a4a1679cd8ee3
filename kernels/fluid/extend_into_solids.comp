// Gives each solid cell the scalars of the nearest fluid, in place.
// permute: field
#version 460
#include "lib/nearest_fluid.glsl"

layout(binding = 2, VECTOR_FORMAT) restrict uniform image3D scalars;

bool isSolidCell(ivec3 cell) {
  return isSolid(facesOf(cell));
}

vec4 scalarsOf(ivec3 cell) {
  return imageLoad(scalars, cell);
}

void main() {
  ivec3 cell = grid.origin + ownCell(0);
  if (inside(cell, grid.size) && isSolidCell(cell)) imageStore(scalars, cell, storable(nearestFluid(cell)));
}
