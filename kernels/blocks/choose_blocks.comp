// Which blocks the scalars need in this step: those whose cells can trace back to matter, at the
// speeds that they really have. So no flow outruns its blocks, and a slow one needs few spare.
// permute: flow
#version 460
#define SPARSE 1
#include "lib/step.glsl"
#include "lib/choice.glsl"
#include "lib/contents.glsl"
#include "lib/near_emitters.glsl"
#include "lib/obstacles.glsl"

layout(binding = 2) uniform sampler3D velocity;

// In cells. A block with a faster flow is wanted without a search.
const int LONGEST_SEARCH = 4 * BLOCK_CELLS;

// How far the traces reach, in cells: backwards along each axis, and then forwards.
shared int reach[6];

#if ADAPTIVE
shared int finestLevel;

// Turns a range of cells of level 0 into the cells that they are interpolated from, on the finest
// level that holds any of them.
void toFinestLevel(inout ivec3 low, inout ivec3 high) {
  if (gl_LocalInvocationIndex == 0u) finestLevel = flowLayout.levels - 1;
  barrier();
  for (int i = int(gl_LocalInvocationIndex); i < 8 * (flowLayout.levels - 1); i += GROUP_THREADS) {
    ivec3 corner = low + (high - low) * cornerOffset(i);
    if (flowSlotOf(SOURCE, i >> 3, corner >> (i >> 3)) != AIR_SLOT) atomicMin(finestLevel, i >> 3);
  }
  barrier();
  if (finestLevel == 0) return;
  int toCentre = 1 << finestLevel - 1;
  low = withinLevel(finestLevel, low - toCentre >> finestLevel);
  high = withinLevel(finestLevel, high + toCentre >> finestLevel);
}

#define VELOCITY_SIZE flowLayout.size
#define FLOW_AT(cell) fetchInLevels(SOURCE, velocity, finestLevel, cell).xyz
#else
void toFinestLevel(inout ivec3 low, inout ivec3 high) {}

#define VELOCITY_SIZE textureSize(velocity, 0)
#define FLOW_AT(cell) texelFetch(velocity, cell, 0).xyz
#endif

void findReach(ivec3 first, ivec3 last) {
  ivec3 low = max(first - RATIO / 2, 0) / RATIO;
  ivec3 high = min((last + RATIO / 2) / RATIO, VELOCITY_SIZE - 1);
  toFinestLevel(low, high);
  vec3 fastest = vec3(0.0);
  vec3 slowest = vec3(0.0);
  FOR_EACH_SHARED(low, high) {
    vec3 flow = FLOW_AT(SHARED_PLACE(low, high));
    fastest = max(fastest, flow);
    slowest = min(slowest, flow);
  }
  if (gl_LocalInvocationIndex < 6u) reach[gl_LocalInvocationIndex] = 1;
  barrier();
  ivec3 back = ivec3(ceil(min(fastest * grid.cellsPerSpeed, LONGEST_SEARCH)));
  ivec3 ahead = ivec3(ceil(min(-slowest * grid.cellsPerSpeed, LONGEST_SEARCH)));
  [[unroll]] for (int axis = 0; axis < 3; ++axis) {
    if (back[axis] > 1) atomicMax(reach[axis], back[axis]);
    if (ahead[axis] > 1) atomicMax(reach[3 + axis], ahead[axis]);
  }
  barrier();
}

// Widens the cells to all that they may trace back to. It is false if that is too far to search.
bool toSources(inout ivec3 first, inout ivec3 last) {
  findReach(first, last);
  ivec3 back = ivec3(reach[0], reach[1], reach[2]);
  ivec3 ahead = ivec3(reach[3], reach[4], reach[5]);
  // A solid takes the scalars of the fluid beside it, and needs room for them.
  int margin = OBSTACLES && nearAnObstacle(metresOf(first - back), metresOf(last + ahead), grid.time)
                   ? 1 + REACH_INTO_SOLIDS : 1;
  first = max(first - back - margin, 0);
  last = min(last + ahead + margin, grid.size - 1);
  return all(lessThan(max(back, ahead), ivec3(LONGEST_SEARCH)));
}

// For the blocks from `low` to `high` together. All threads must call it.
uint needOf(ivec3 low, ivec3 high) {
  ivec3 first = low * BLOCK_CELLS;
  ivec3 last = lastCellOf(OWN, high);
  if (ownLayout.keepsAll != 0 || hasMatter(low, first, last) || nearAnEmitter(first, last)) return BLOCK_WANTED;
  if (!toSources(first, last)) return BLOCK_WANTED;
  low = blockOf(OWN, first);
  high = blockOf(OWN, last);
  uint need = BLOCK_EMPTY;
  FOR_EACH_SHARED(low, high) {
    ivec3 other = SHARED_PLACE(low, high);
    if (slotOf(SOURCE, other) != AIR_SLOT) need = max(need, hasMatter(other, first, last) ? BLOCK_WANTED : BLOCK_FRINGE);
  }
  return need;
}

#if ADAPTIVE
bool isFarFromSmoke(ivec3 low, ivec3 high) {
  low = max(low - 1, 0);
  high = min(high + 1, ownLayout.blocks - 1);
  uint need = BLOCK_EMPTY;
  FOR_EACH_SHARED(low, high) need |= uint(slotOf(SOURCE, SHARED_PLACE(low, high)) != AIR_SLOT);
  bool isFar = greatestOf(need) == BLOCK_EMPTY;
  barrier();
  return isFar;
}

// Far from the smoke, an adaptive velocity has few cells in a block, and starting a group would be most of
// its work. So a group has eight blocks, and looks at each only if they need anything together.
void main() {
  ivec3 low = 2 * ivec3(gl_WorkGroupID);
  ivec3 high = min(low + 1, ownLayout.blocks - 1);
  if (isFarFromSmoke(low, high) && greatestOf(needOf(low, high)) == BLOCK_EMPTY) {
    ivec3 block = low + cornerOffset(int(gl_LocalInvocationIndex));
    if (gl_LocalInvocationIndex < 8u && inside(block, ownLayout.blocks)) needs[indexIn(ownLayout.blocks, block)] = BLOCK_EMPTY;
    return;
  }
  for (int corner = 0; corner < 8; ++corner) {
    ivec3 block = low + cornerOffset(corner);
    barrier();
    if (inside(block, ownLayout.blocks)) decide(needOf(block, block), indexIn(ownLayout.blocks, block));
  }
}
#else
void main() {
  decide(needOf(ivec3(gl_WorkGroupID), ivec3(gl_WorkGroupID)));
}
#endif
