// Joins the regions of runs that touch along y or z, by union-find. A link always leads to a lower
// index, so a region ends up under its first run whatever the order of the threads.
#version 460
#define RUNS_ACCESS coherent
#include "lib/runs.glsl"

void join(int run, int other) {
  ivec2 pair = ivec2(regionOf(run), regionOf(other));
  while (pair.x != pair.y) {
    int higher = max(pair.x, pair.y);
    int lower = min(pair.x, pair.y);
    int found = atomicCompSwap(runs[higher].region, higher, lower);
    if (found == higher) return;
    pair = ivec2(regionOf(found), lower);
  }
}

void joinWithRow(int run, int row) {
  int first = runs[run].first;
  int end = first + runs[run].cells;
  FOR_EACH_RUN(other, row) {
    if (runs[other].first < end && runs[other].first + runs[other].cells > first) join(run, other);
  }
}

void main() {
  int row = ownRow();
  if (row < 0) return;
  FOR_EACH_RUN(run, row) {
    if (row % grid.size.y > 0) joinWithRow(run, row - 1);
    if (row >= grid.size.y) joinWithRow(run, row - grid.size.y);
  }
}
