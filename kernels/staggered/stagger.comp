// The velocity on the faces, from that at the centres. A solid's face moves with it.
// permute: field
#version 460
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D newFaces;

void main() {
  if (!inside(ownCell(0), grid.size + 1)) return;
  vec3 result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 texel = ownCell(i);
    uint faces = facesOf(texel);
    FOR_EACH_AXIS(axis) {
      float ownShare = touchesSolid(texel, axis, faces) ? float(isSolid(faces)) : 0.5;
      float below = fetch(velocity, texel - unitAlong(axis))[axis];
      result[i][axis] = isOnWall(texel, axis) ? 0.0 : mix(below, fetch(velocity, texel)[axis], ownShare);
    }
  }
  FOR_EACH_OWN(i) STORE_FACES(newFaces, ownCell(i), vec4(result[i], 0.0));
}
