// The pressure at binding 3, as a projection sees it from a cell.
#ifndef PRESSURE_BEYOND_GLSL
#define PRESSURE_BEYOND_GLSL
#include "lib/step.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 3
#include "lib/array.glsl"

float pressureNear(ivec3 cell) {
  return pressureCell(grid.size, clamp(cell, ivec3(0), grid.size - 1));
}

float pressureBeyond(ivec3 cell, int face, uint faces, float own) {
#if IN_LEVELS
  float stored = pressureAcross(grid.size, min(cell, grid.size - 1), face);
#else
  float stored = pressureNear(cell + stepAcross(face));
#endif
  if (onBoundary(cell, face) && !isWall(face)) return -own;
  return blocks(faces, face) ? own : stored;
}

#endif
