// Splits each row into its runs of fluid. Each starts as a region of its own, or as open air.
#version 460
#include "lib/runs.glsl"

layout(binding = 2) restrict readonly buffer SolidBlock {
  uint solidWords[];
};

// The first x from `x` on at which the cell is solid, or is not. At most the row's length.
int nextAlongRow(int row, int x, bool solid) {
  if (!OBSTACLES) return solid ? grid.size.x : x;
  for (; x < grid.size.x; x += 32 - x % 32) {
    uint word = solidWords[row * ((grid.size.x + 31) / 32) + x / 32];
    uint wanted = (solid ? word : ~word) >> x % 32;
    if (wanted != 0u) return min(x + findLSB(wanted), grid.size.x);
  }
  return grid.size.x;
}

bool touchesOpenFace(int row, int first, int end) {
  ivec2 across = ivec2(row % grid.size.y, row / grid.size.y);
  uvec3 below = uvec3(equal(ivec3(first, across), ivec3(0)));
  uvec3 above = uvec3(equal(ivec3(end, across + 1), grid.size));
  uvec3 faces = (below | above << 1) << uvec3(0u, 2u, 4u);
  return ((faces.x | faces.y | faces.z) & ~grid.walls) != 0u;
}

void main() {
  int row = ownRow();
  if (row < 0) return;
  if (row == 0) regionCount = 0;
  int end = 0;
  for (int run = row * grid.runsInARow; run < (row + 1) * grid.runsInARow; ++run) {
    int first = nextAlongRow(row, end, false);
    end = nextAlongRow(row, first, true);
    bool sealed = first < end && !touchesOpenFace(row, first, end);
    runs[run] = FluidRun(first, end - first, sealed ? run : OPEN_AIR, row, 0.0);
  }
}
