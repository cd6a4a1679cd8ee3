// The last sweep of conservative advection, and all that then happens within a cell.
// permute: field
#version 460
#include "lib/carry.glsl"
#include "lib/own_cell.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D burnImage;

void main() {
  vec4 values[CELLS];
  float gas[CELLS];
  carryOwnCells(values, gas);
  FOR_EACH_OWN(i) {
    float burn = reactIn(ownCell(i), values[i]);
    STORE(newScalars, ownCell(i), values[i]);
    STORE(burnImage, ownCell(i), vec4(burn));
  }
}
