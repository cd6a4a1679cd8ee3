// A sweep of conservative advection.
// permute: field
#version 460
#include "lib/carry_row.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalarsImage;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D newGasImage;

void finish(Line line, vec4 newScalars, float newGas) {
  imageStore(newScalarsImage, line.cell, storable(newScalars, line.cell));
  imageStore(newGasImage, line.cell, storable(vec4(newGas), line.cell));
}

void main() {
  carryRow(Line(ownCell(0), AXIS));
}
