// Gives the solid cells their obstacle's contents, in place.
// permute: field
#version 460
#include "lib/solid_cells.glsl"

layout(binding = 2, VECTOR_FORMAT) restrict writeonly uniform image3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D scalars;

void main() {
  FOR_EACH_OWN(i) {
    ivec3 cell = grid.origin + ownCell(i);
    if (!isSolid(facesOf(cell))) continue;
    Fluid contents = solidContents(cell);
    STORE(velocity, cell, vec4(contents.velocity, 0.0));
    STORE(scalars, cell, contents.scalars);
  }
}
