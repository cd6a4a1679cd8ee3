#version 460
#include "common.glsl"

// A Laplacian on a grid of 128 by 128, in which large terms cancel.
V cell(int x, int z) {
  ivec2 place = fault == 11 ? ivec2(x, z) & 127 : clamp(ivec2(x, z), 0, 127);
  return V(a[place.y * 128 + place.x]);
}

void main() {
  int x = id % 128, z = id / 128;
  ivec2 steps[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, fault == 12 && x % 32 == 0 ? 0 : -1));
  SUM(4, cell(x + steps[k].x, z + steps[k].y) - (rewrite == 2 ? cell(x, z) : V(0)))
  store(id, rewrite == 2 ? sum : sum - V(4) * cell(x, z));
}
