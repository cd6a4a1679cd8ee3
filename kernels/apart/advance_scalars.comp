// The last stage of the scalars' advection, and all that then happens within a cell.
// permute: field storage +flow
#version 460
#include "lib/carried_maccormack.glsl"
#include "lib/contents.glsl"
#include "lib/own_cell.glsl"

layout(binding = 7, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;
layout(binding = 8, SCALAR_FORMAT) restrict writeonly uniform image3D burnImage;

void main() {
  if (!enterBlock()) return;
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = MACCORMACK ? correctedScalars(storedCell(i)) : advectedScalars(storedCell(i));
  FOR_EACH_OWN(i) {
    ivec3 cell = storedCell(i);
    float burn = reactIn(cell, values[i]);
    STORE_CARRIED(newScalars, cell, values[i]);
    STORE_CARRIED(burnImage, cell, vec4(burn));
    noteContents(cell, values[i]);
  }
  storeContents();
}
