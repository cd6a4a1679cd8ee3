// The right-hand side of the pressure equation.
// permute: pressure layout +levels
#version 460
#define Lateral vec2
#define LATERAL xy
#include "lib/neighbours.glsl"
#include "lib/divergence.glsl"

layout(binding = 2) uniform sampler3D velocity;
#define ARRAY rhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  if (!enterCells()) return;
  float source[CELLS];
  gatherNeighbours(velocity);
  FOR_EACH_OWN(i) {
    Neighbours near = neighbours[i];
    ivec3 cell = ownCell(i);
    source[i] = pressureSource(wallsAt(cell, 0) | wallsAt(cell, 1) | wallsAt(cell, 2), facesOf(cell), near.own,
                               vec3(near.beyond[0].x, near.beyond[2].y, near.beyond[4].z),
                               vec3(near.beyond[1].x, near.beyond[3].y, near.beyond[5].z));
  }
  FOR_EACH_OWN(i) {
    if (inside(ownCell(i), grid.size)) rhsSetCell(grid.size, ownCell(i), source[i]);
  }
}
