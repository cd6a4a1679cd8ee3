// Semi-Lagrangian advection of the scalars, which is also MacCormack's first half.
// permute: field storage +flow
#version 460
#include "lib/carried.glsl"
#include "lib/own_block.glsl"

layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;

void main() {
  if (!enterBlock()) return;
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = advectedScalars(storedCell(i));
  FOR_EACH_OWN(i) STORE_CARRIED(newScalars, storedCell(i), values[i]);
}
