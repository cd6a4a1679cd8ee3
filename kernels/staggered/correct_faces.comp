// MacCormack's correction and limiter for a staggered velocity.
// permute: field
#version 460
#include "lib/face_maccormack.glsl"

layout(binding = 7, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  vec3 values[CELLS];
  FOR_EACH_OWN(i) values[i] = correctedFaces(ownCell(i));
  FOR_EACH_OWN(i) STORE_FACES(newFaces, ownCell(i), vec4(values[i], 0.0));
}
