// A sweep of conservative advection.
// permute: field
#version 460
#include "lib/carry.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D newGas;

void main() {
  vec4 values[CELLS];
  float gas[CELLS];
  carryOwnCells(values, gas);
  FOR_EACH_OWN(i) {
    STORE(newScalars, ownCell(i), values[i]);
    STORE(newGas, ownCell(i), vec4(gas[i]));
  }
}
