// MacCormack's correction and limiter for the velocity.
// permute: field levels
#version 460
#include "lib/maccormack.glsl"

layout(binding = 10, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!enterCells()) return;
  vec3 values[CELLS];
  FOR_EACH_OWN(i) values[i] = macCormack(ownCell(i)).velocity;
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), vec4(values[i], 0.0));
}
