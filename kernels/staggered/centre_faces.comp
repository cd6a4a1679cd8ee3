// The velocity at the centres, from that on the faces.
// permute: field
#version 460
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 3, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  vec4 values[CELLS];
  FOR_EACH_OWN(i) values[i] = centreOf(facesAround(faceVelocity, ownCell(i)));
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), values[i]);
}
