// The last stage of remove_mean in levels. A cell belongs to the region of its first cell of level 0.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/flow_block.glsl"
#include "lib/runs.glsl"

#define ARRAY rhs
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void subtractFrom(ivec3 cell) {
  ivec3 finest = cell << ownLevel;
  FOR_EACH_RUN(run, finest.z * grid.size.y + finest.y) {
    if (uint(finest.x - runs[run].first) >= uint(runs[run].cells) || runs[run].region == OPEN_AIR) continue;
    rhsSetCell(grid.size, cell, rhsCell(grid.size, cell) - levelWidth() * levelWidth() * runs[runs[run].region].mean);
  }
}

void main() {
  if (regionCount == 0 || !enterFlowBlock(ALL_LEVELS, ivec3(FLOW_CELLS), false)) return;
  FOR_EACH_OWN(i) {
    if (inside(ownCell(i), sizeOfLevel(ownLevel))) subtractFrom(ownCell(i));
  }
}
