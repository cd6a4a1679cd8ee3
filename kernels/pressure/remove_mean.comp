// Removes the mean of an array from each sealed region. Stage 0 takes the mean of each run, a row of
// threads a run; stage 1 combines these, a group a region; stage 2 subtracts. Sums are of differences
// from the first value, so that a uniform source leaves exactly 0. In levels, subtract_means takes the
// place of stage 2.
// permute: pressure layout +levels
#version 460
#include "lib/runs.glsl"

#define ARRAY rhs
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"

shared vec2 groupSums[GROUP_THREADS];

// The sum over each set of `width` consecutive threads.
vec2 sumOver(int width, vec2 own) {
  int thread = int(gl_LocalInvocationIndex);
  barrier();
  groupSums[thread] = own;
  for (int span = width / 2; span > 0; span /= 2) {
    barrier();
    if (thread % width < span) groupSums[thread] += groupSums[thread + span];
  }
  barrier();
  return groupSums[thread - thread % width];
}

void averageRegion(int region) {
  float pivot = runs[region].mean;
  vec2 sums = vec2(0.0);
  int firstRow = region / grid.runsInARow + int(gl_LocalInvocationIndex);
  int lastRow = runs[region].lastRow;
  for (int row = firstRow; row <= lastRow; row += GROUP_THREADS) FOR_EACH_RUN(run, row) {
    if (runs[run].region == region) sums += vec2(runs[run].mean - pivot, 1.0) * runs[run].cells;
  }
  sums = sumOver(GROUP_THREADS, sums);
  if (gl_LocalInvocationIndex == 0u) runs[region].mean = pivot + sums.x / sums.y;
}

// The cells of a row's run at a place, or 0 if that run is not sealed.
int sealedCells(int row, int place) {
  if (row >= rowCount()) return 0;
  int run = row * grid.runsInARow + place;
  return runs[run].region == OPEN_AIR ? 0 : runs[run].cells;
}

#if IN_LEVELS
// A cell of level 0 has its share of the stored cell around it.
float valueOf(Leaf leaf) {
  return float(rhsCells[cellInBlock(numberOfSlot(leaf.slot), leaf.cell)]) / float(1 << 2 * leaf.level);
}

float firstValue(ivec3 start) {
  return valueOf(leafOf(OWN, 0, start));
}

// A thread takes the cells of one block at a time, which all lie on one level.
float visitCells(ivec3 start, int cells, float pivot) {
  float sum = 0.0;
  int end = start.x + cells;
  for (int block = (start.x >> FLOW_BITS) + int(gl_LocalInvocationID.x); block * FLOW_CELLS < end; block += int(gl_WorkGroupSize.x)) {
    int x = max(block * FLOW_CELLS, start.x);
    int last = min((block + 1) * FLOW_CELLS, end);
    for (Leaf leaf = leafOf(OWN, 0, ivec3(x, start.yz)); x < last; ++leaf.cell.x) {
      int next = min(leaf.cell.x + 1 << leaf.level, last);
      sum += float(next - x) * (valueOf(leaf) - pivot);
      x = next;
    }
  }
  return sum;
}
#else
float firstValue(ivec3 start) {
  return rhsCell(grid.size, start);
}

// Returns the sum of this thread's differences from the pivot, which stage 2 also stores.
float visitCells(ivec3 start, int cells, float pivot) {
  float sum = 0.0;
  for (int x = int(gl_LocalInvocationID.x); x < cells; x += int(gl_WorkGroupSize.x)) {
    ivec3 cell = start + ivec3(x, 0, 0);
    float difference = rhsCell(grid.size, cell) - pivot;
    sum += difference;
    if (grid.stage == 2) rhsSetCell(grid.size, cell, difference);
  }
  return sum;
}
#endif

// Stage 0 or 2. All of the group's threads come here together, because they meet at barriers.
void visitRun(int row, int place) {
  int width = int(gl_WorkGroupSize.x);
  int cells = sealedCells(row, place);
  int run = row * grid.runsInARow + place;
  float pivot = 0.0;
  float sum = 0.0;
  if (cells > 0) {
    ivec3 start = ivec3(runs[run].first, row % grid.size.y, row / grid.size.y);
    pivot = grid.stage == 0 ? firstValue(start) : runs[runs[run].region].mean;
    sum = visitCells(start, cells, pivot);
  }
  if (grid.stage == 2) return;
  sum = sumOver(width, vec2(sum)).x;
  if (cells > 0 && gl_LocalInvocationID.x == 0u) runs[run].mean = pivot + sum / cells;
}

void main() {
  if (regionCount == 0) return;
  int groups = int(gl_NumWorkGroups.x);
  if (grid.stage == 1) {
    for (int i = int(gl_WorkGroupID.x); i < regionCount; i += groups) averageRegion(regions[i]);
    return;
  }
  int rows = int(gl_WorkGroupSize.y);
  for (int first = int(gl_WorkGroupID.x) * rows; first < rowCount(); first += groups * rows) {
    for (int place = 0; place < grid.runsInARow; ++place) {
      bool anySealed = false;
      for (int row = first; row < first + rows; ++row) anySealed = anySealed || sealedCells(row, place) > 0;
      if (anySealed) visitRun(first + int(gl_LocalInvocationID.y), place);
    }
  }
}
