// Subtracts the pressure's gradient from the velocity.
// permute: field pressure layout
#version 460
#include "lib/pressure_beyond.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  vec4 result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 cell = ownCell(i);
    uint faces = facesOf(cell);
    float own = pressureNear(cell);
    result[i] = fetch(velocity, cell);
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      result[i][axis] -= 0.5 * (pressureBeyond(cell, 2 * axis + 1, faces, own) -
                                pressureBeyond(cell, 2 * axis, faces, own));
    }
  }
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), result[i]);
}
