#ifndef DIVERGENCE_GLSL
#define DIVERGENCE_GLSL
#include "lib/step.glsl"

// The normal velocity beyond a face. `stored` is the neighbour's, which for a solid is the
// obstacle's, and beyond the grid the cell's own.
float velocityBeyond(ivec3 cell, int face, uint faces, float own, float stored) {
  if (onBoundary(cell, face) && isWall(face)) return -own;
  return blocks(faces, face) ? 2.0 * stored - own : stored;
}

// `below` and `above` hold each neighbour's velocity along the axis on which it lies. The fuel
// that burnt in this step travels in the velocity's fourth channel.
float pressureSource(ivec3 cell, uint faces, vec4 own, vec3 below, vec3 above) {
  float outflow = 0.0;
  [[unroll]] for (int axis = 0; axis < 3; ++axis) {
    outflow += velocityBeyond(cell, 2 * axis + 1, faces, own[axis], above[axis]) -
               velocityBeyond(cell, 2 * axis, faces, own[axis], below[axis]);
  }
  return isSolid(faces) ? 0.0 : 0.5 * outflow - scene.expansion * own.w / grid.cellsPerSpeed;
}

#endif
