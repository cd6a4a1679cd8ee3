// Semi-Lagrangian advection of the velocity, which is also MacCormack's first half.
// permute: field levels
#version 460
#include "lib/advection.glsl"

layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!enterCells()) return;
  vec3 values[CELLS];
  FOR_EACH_OWN(i) values[i] = semiLagrangian(ownCell(i)).velocity;
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), vec4(values[i], 0.0));
}
