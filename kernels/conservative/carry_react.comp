// The last sweep of conservative advection, and all that then happens within a cell.
// permute: field
#version 460
#include "lib/carry_row.glsl"
#include "lib/own_cell.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalarsImage;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D burnImage;

void finish(Line line, vec4 newScalars, float newGas) {
  float burn = reactIn(line.cell, newScalars);
  imageStore(newScalarsImage, line.cell, storable(newScalars, line.cell));
  imageStore(burnImage, line.cell, storable(vec4(burn), line.cell));
}

void main() {
  carryRow(Line(ownCell(0), AXIS));
}
