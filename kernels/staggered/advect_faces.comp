// Semi-Lagrangian advection of a staggered velocity, which is also MacCormack's first half.
// permute: field
#version 460
#include "lib/face_advection.glsl"

layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = advectedFaces(ownCell(i));
  FOR_EACH_OWN(i) STORE_FACES(newFaces, ownCell(i), vec4(values[i].xyz, MACCORMACK ? values[i].w : 0.0));
}
