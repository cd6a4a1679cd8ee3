// The last sweep of conservative advection, and all that then happens within a cell.
// permute: field
#version 460
#include "lib/carry_row.glsl"
#include "lib/own_cell.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalarsImage;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D burnImage;

void finish(ivec3 cell, vec4 newScalars, float newGas) {
  float burn = reactIn(cell, newScalars);
  imageStore(newScalarsImage, cell, storable(newScalars, cell));
  imageStore(burnImage, cell, storable(vec4(burn), cell));
}
