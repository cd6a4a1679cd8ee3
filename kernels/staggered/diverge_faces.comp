// The right-hand side of the pressure equation, from a staggered velocity.
// permute: pressure layout
#version 460
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
#define ARRAY rhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  float source[CELLS];
  FOR_EACH_OWN(i) source[i] = pressureSource(facesAround(faceVelocity, ownCell(i)));
  FOR_EACH_OWN(i) {
    if (inside(ownCell(i), grid.size)) rhsSetCell(grid.size, ownCell(i), isSolid(facesOf(ownCell(i))) ? 0.0 : source[i]);
  }
}
