// Links each run straight to its region, and lists the sealed regions with their last rows.
#version 460
#define RUNS_ACCESS coherent
#include "lib/runs.glsl"

void main() {
  int row = ownRow();
  if (row < 0) return;
  FOR_EACH_RUN(run, row) {
    int region = regionOf(run);
    if (runs[run].region != region) atomicMin(runs[run].region, region);
    if (region == OPEN_AIR) continue;
    if (region == run) regions[atomicAdd(regionCount, 1)] = run;
    atomicMax(runs[region].lastRow, row);
  }
}
