// The scalars of the fluid nearest to a solid cell, for advection to read there. Left empty, a solid
// would draw the smoke and heat out of all the gas that passes it.
#ifndef NEAREST_FLUID_GLSL
#define NEAREST_FLUID_GLSL
#include "lib/step.glsl"
#include "shared/blocks.h"

// The kernel defines these.
bool isSolidCell(ivec3 cell);
vec4 scalarsOf(ivec3 cell);

// With the oxygen negated, the least of each channel is the cleanest air.
const vec4 CLEANER = vec4(1.0, -1.0, 1.0, 1.0);

// Of several neighbours the cleanest counts, so that no smoke passes through a thin plate.
bool found = false;
vec4 cleanest;

void consider(ivec3 cell) {
  if (!inside(cell, grid.size) || isSolidCell(cell)) return;
  vec4 values = CLEANER * scalarsOf(cell);
  cleanest = found ? min(cleanest, values) : values;
  found = true;
}

void considerAlongAxes(ivec3 cell, int cells) {
  for (int face = 0; face < 6; ++face) consider(cell + cells * (2 * (face & 1) - 1) * unitAlong(face >> 1));
}

vec4 nearestFluid(ivec3 cell) {
  considerAlongAxes(cell, 1);
  if (!found) {
    for (int i = 0; i < 27; ++i) consider(cell + ivec3(i % 3, i / 3 % 3, i / 9) - 1);
  }
  for (int cells = 2; !found && cells <= REACH_INTO_SOLIDS; ++cells) considerAlongAxes(cell, cells);
  return found ? CLEANER * cleanest : scene.initialScalars;
}

#endif
