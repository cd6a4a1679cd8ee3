// Subtracts the pressure's gradient from the velocity.
// permute: field pressure layout
#version 460
#include "lib/step.glsl"

layout(binding = 2) uniform sampler3D velocity;
#define ARRAY pressure
#define ARRAY_BINDING 3
#include "lib/array.glsl"
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

float pressureNear(ivec3 cell) {
  return pressureCell(grid.size, clamp(cell, ivec3(0), grid.size - 1));
}

float pressureBeyond(ivec3 cell, int face, uint faces, float own) {
  float stored = pressureNear(cell + (2 * (face & 1) - 1) * unitAlong(face >> 1));
  if (onBoundary(cell, face) && !isWall(face)) return -own;
  return blocks(faces, face) ? own : stored;
}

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
