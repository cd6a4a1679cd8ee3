// Semi-Lagrangian advection, which is also MacCormack's first half.
// permute: field
#version 460
#include "lib/advection.glsl"

layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;
layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalars;

void main() {
  Fluid fluid[CELLS];
  FOR_EACH_OWN(i) fluid[i] = semiLagrangian(ownCell(i));
  FOR_EACH_OWN(i) {
    STORE(newVelocity, ownCell(i), vec4(fluid[i].velocity, 0.0));
    STORE(newScalars, ownCell(i), fluid[i].scalars);
  }
}
