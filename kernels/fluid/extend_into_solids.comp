// Gives each solid cell the scalars of the nearest fluid, in place, for advection to read. Left
// empty, a solid would draw the smoke and heat out of all the gas that passes it.
// permute: field
#version 460
#include "lib/step.glsl"

layout(binding = 2, VECTOR_FORMAT) restrict uniform image3D scalars;

// In cells. No trace of a sound flow reaches deeper into a solid.
const int REACH = 8;
// With the oxygen negated, the least of each channel is the cleanest air.
const vec4 CLEANER = vec4(1.0, -1.0, 1.0, 1.0);

// Of several neighbours the cleanest counts, so that no smoke passes through a thin plate.
bool found = false;
vec4 cleanest;

void consider(ivec3 cell) {
  if (!inside(cell, grid.size) || isSolid(facesOf(cell))) return;
  vec4 values = CLEANER * imageLoad(scalars, cell);
  cleanest = found ? min(cleanest, values) : values;
  found = true;
}

void considerAlongAxes(ivec3 cell, int cells) {
  for (int face = 0; face < 6; ++face) consider(cell + cells * (2 * (face & 1) - 1) * unitAlong(face >> 1));
}

void main() {
  ivec3 cell = grid.origin + ownCell(0);
  if (!inside(cell, grid.size) || !isSolid(facesOf(cell))) return;
  considerAlongAxes(cell, 1);
  if (!found) {
    for (int i = 0; i < 27; ++i) consider(cell + ivec3(i % 3, i / 3 % 3, i / 9) - 1);
  }
  for (int cells = 2; !found && cells <= REACH; ++cells) considerAlongAxes(cell, cells);
  imageStore(scalars, cell, storable(found ? CLEANER * cleanest : scene.initialScalars));
}
