// The last stage of a staggered velocity's advection, and all that then acts on each face.
// permute: field storage
#version 460
#include "lib/face_forces.glsl"
#include "lib/face_maccormack.glsl"

layout(binding = 7) uniform sampler3D scalars;
layout(binding = 8) uniform sampler3D burnImage;
layout(binding = 9, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  vec3 values[CELLS];
  Restricted gas[CELLS];
  FOR_EACH_OWN(i) gas[i] = gasAround(ownCell(i), scalars, burnImage);
  FOR_EACH_OWN(i) values[i] = MACCORMACK ? correctedFaces(ownCell(i)) : advectedFaces(ownCell(i)).xyz;
  FOR_EACH_OWN(i) STORE_FACES(newFaces, ownCell(i), forcedFaces(ownCell(i), values[i], gas[i]));
}
