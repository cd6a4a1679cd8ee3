// Removes the mean of the right-hand side from each sealed region, which is a range of row runs.
// Stage 0 takes the mean of each run, a row of threads a run; stage 1 combines these, a group a region;
// stage 2 subtracts. Sums are of differences from the first value, so that
// a uniform source leaves exactly 0.
// permute: pressure layout
#version 460
#include "lib/kernel.glsl"

layout(push_constant) uniform RegionBlock {
  ivec3 size;
  int stage;
  int runCount;
  int regionCount;
};
layout(binding = 0) restrict readonly buffer RunBlock {
  RowRun runs[];
};
#define ARRAY rhs
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
layout(binding = 3) restrict readonly buffer StartBlock {
  int firstRuns[];  // of each region, and then the number of runs
};
layout(binding = 4) restrict buffer MeanBlock {
  float means[];
};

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
  int first = firstRuns[region] + int(gl_LocalInvocationIndex);
  int end = firstRuns[region + 1];
  float pivot = means[firstRuns[region]];
  vec2 sums = vec2(0.0);
  for (int i = first; i < end; i += GROUP_THREADS) sums += vec2(means[i] - pivot, 1.0) * runs[i].cells;
  sums = sumOver(GROUP_THREADS, sums);
  for (int i = first; i < end; i += GROUP_THREADS) means[i] = pivot + sums.x / sums.y;
}

void main() {
  int groups = int(gl_NumWorkGroups.x);
  if (stage == 1) {
    for (int region = int(gl_WorkGroupID.x); region < regionCount; region += groups) averageRegion(region);
    return;
  }
  int width = int(gl_WorkGroupSize.x);
  int rows = int(gl_WorkGroupSize.y);
  for (int first = int(gl_WorkGroupID.x) * rows; first < runCount; first += groups * rows) {
    int i = first + int(gl_LocalInvocationID.y);
    RowRun run = RowRun(runs[min(i, runCount - 1)].start, i < runCount ? runs[i].cells : 0);
    float pivot = stage == 0 ? rhsCell(size, run.start) : means[min(i, runCount - 1)];
    float sum = 0.0;
    for (int x = int(gl_LocalInvocationID.x); x < run.cells; x += width) {
      ivec3 cell = run.start + ivec3(x, 0, 0);
      float difference = rhsCell(size, cell) - pivot;
      sum += difference;
      if (stage == 2) rhsSetCell(size, cell, difference);
    }
    if (stage == 2) continue;
    sum = sumOver(width, vec2(sum)).x;
    if (i < runCount && gl_LocalInvocationID.x == 0u) means[i] = pivot + sum / run.cells;
  }
}
