#ifndef DIVERGENCE_GLSL
#define DIVERGENCE_GLSL
#include "lib/step.glsl"

// A bit for each of the cell's faces along `axis` that lies on a wall, and a byte higher for each
// at which its level ends.
uint wallsAt(ivec3 cell, int axis) {
  uint ends = uint(onBoundary(cell, 2 * axis)) | uint(onBoundary(cell, 2 * axis + 1)) << 1;
  uint borders = uint(isBorder(cell, 2 * axis)) | uint(isBorder(cell, 2 * axis + 1)) << 1;
  return scene.walls & ends << 2 * axis | borders << 8 + 2 * axis;
}

// The normal velocity beyond a face. `stored` is the neighbour's, which for a solid is the
// obstacle's, and beyond the grid the cell's own. So it is beyond the level, until join_levels.
float velocityBeyond(int face, uint walls, uint faces, float own, float stored) {
  if (blocks(walls, face)) return -own;
#if IN_LEVELS
  if (blocks(walls, 8 + face)) return own;
#endif
  return blocks(faces, face) ? 2.0 * stored - own : stored;
}

// `below` and `above` hold each neighbour's velocity along the axis on which it lies. The fuel
// that burnt in this step travels in the velocity's fourth channel. The pressure has the units of
// level 0 on every level.
float pressureSource(uint walls, uint faces, vec4 own, vec3 below, vec3 above) {
#if IN_LEVELS
  // With the borders there are many choices, and most cells need none of them.
  [[dont_flatten]] if ((walls | faces) != 0u)
#endif
  {
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      above[axis] = velocityBeyond(2 * axis + 1, walls, faces, own[axis], above[axis]);
      below[axis] = velocityBeyond(2 * axis, walls, faces, own[axis], below[axis]);
    }
  }
  float outflow = 0.0;
  [[unroll]] for (int axis = 0; axis < 3; ++axis) outflow += above[axis] - below[axis];
  return isSolid(faces) ? 0.0 : 0.5 * levelWidth() * outflow - scene.expansion * own.w / grid.cellsPerSpeed;
}

#endif
