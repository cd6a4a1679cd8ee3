// The fluid as runs of cells along x, and the sealed regions that they form. A row is numbered
// z * size.y + y.
#ifndef RUNS_GLSL
#define RUNS_GLSL
#include "lib/kernel.glsl"

// While regions are joined, threads must see each other's writes.
#ifndef RUNS_ACCESS
#define RUNS_ACCESS
#endif

layout(push_constant) uniform RegionBlock {
  RegionParams grid;
};
layout(binding = 0) RUNS_ACCESS restrict buffer RunBlock {
  FluidRun runs[];
};
layout(binding = 3) restrict buffer SealedBlock {
  int regionCount;
  int regions[];  // in any order
};

int rowCount() {
  return grid.size.y * grid.size.z;
}

// For the kernels that give each row a thread. It is -1 in a thread that has none.
int ownRow() {
  ivec2 place = ownCell(0).xy;
  return all(lessThan(place, grid.size.yz)) ? place.y * grid.size.y + place.x : -1;
}

#define FOR_EACH_RUN(run, row) \
  for (int run = (row) * grid.runsInARow; run < ((row) + 1) * grid.runsInARow && runs[run].cells > 0; ++run)

// Follows the links from a run to the first run of its region, and shortens them on the way.
int regionOf(int run) {
  while (run != OPEN_AIR) {
    int parent = runs[run].region;
    if (parent == run || parent == OPEN_AIR) return parent;
    int grandparent = runs[parent].region;
    if (grandparent != parent) atomicMin(runs[run].region, grandparent);
    run = grandparent;
  }
  return OPEN_AIR;
}

#endif
