// The emitters, the buoyancy, the solids and the walls. It also brings the burnt fuel into the spare
// channel.
// permute: field storage
#version 460
#include "lib/face_forces.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 3) uniform sampler3D scalars;
layout(binding = 4) uniform sampler3D burnImage;
layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  vec3 values[CELLS];
  Restricted gas[CELLS];
  FOR_EACH_OWN(i) values[i] = fetchFaces(faceVelocity, ownCell(i)).xyz;
  FOR_EACH_OWN(i) gas[i] = gasAround(ownCell(i), scalars, burnImage);
  FOR_EACH_OWN(i) STORE_FACES(newFaces, ownCell(i), forcedFaces(ownCell(i), values[i], gas[i]));
}
