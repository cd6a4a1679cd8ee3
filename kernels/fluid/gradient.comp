// Subtracts the pressure's gradient from the velocity. In levels, the fourth channel then keeps the
// pressure for the next step.
// permute: field pressure layout +levels
#version 460
#include "lib/pressure_beyond.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!enterCells()) return;
  vec4 result[CELLS];
  FOR_EACH_OWN(i) {
    ivec3 cell = ownCell(i);
    uint faces = facesOf(cell);
    float own = pressureNear(cell);
    result[i] = fetchOwn(velocity, cell);
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      result[i][axis] -= 0.5 / levelWidth() * (pressureBeyond(cell, 2 * axis + 1, faces, own) -
                                               pressureBeyond(cell, 2 * axis, faces, own));
    }
#if IN_LEVELS
    // An FP32 pressure may be out of the range of an FP16 velocity.
    result[i].w = FIELD_HALF > PRESSURE_HALF ? clamp(own, -LARGEST_KEPT_PRESSURE, LARGEST_KEPT_PRESSURE) : own;
#endif
  }
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), result[i]);
}
