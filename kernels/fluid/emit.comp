// The emitters, in place, over the box that holds the active ones.
// permute: field
#version 460
#include "lib/emitters.glsl"

layout(binding = 2, VECTOR_FORMAT) restrict uniform image3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict uniform image3D scalars;

void main() {
  ivec3 cell = grid.origin + ownCell(0);
  if (!inside(cell, grid.size)) return;
  Fluid fluid = emitted(Fluid(imageLoad(velocity, cell).xyz, imageLoad(scalars, cell)), cell);
  STORE(velocity, cell, vec4(fluid.velocity, 0.0));
  STORE(scalars, cell, fluid.scalars);
}
