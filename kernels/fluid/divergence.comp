// The right-hand side of the pressure equation.
// permute: pressure layout
#version 460
#include "lib/divergence.glsl"

layout(binding = 2) uniform sampler3D velocity;
#define ARRAY rhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  float source[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 cell = ownCell(i);
    vec3 below;
    vec3 above;
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      below[axis] = fetch(velocity, cell - unitAlong(axis))[axis];
      above[axis] = fetch(velocity, cell + unitAlong(axis))[axis];
    }
    source[i] = pressureSource(cell, facesOf(cell), fetch(velocity, cell), below, above);
  }
  FOR_EACH_OWN(i) {
    if (inside(ownCell(i), grid.size)) rhsSetCell(grid.size, ownCell(i), source[i]);
  }
}
