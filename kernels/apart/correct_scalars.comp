// MacCormack's correction and limiter for the scalars.
// permute: field storage +flow
#version 460
#include "lib/carried_maccormack.glsl"

layout(binding = 7, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;

void main() {
  if (!enterBlock()) return;
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = correctedScalars(storedCell(i));
  FOR_EACH_OWN(i) STORE_CARRIED(newScalars, storedCell(i), values[i]);
}
