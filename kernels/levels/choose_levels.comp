// Which blocks one level of an adaptive velocity needs. Level 0 takes those near matter, an emitter or an
// obstacle. It is chosen after the scalars have moved, so no flow outruns it. Each further level takes
// the blocks that hold or touch those of the level before it, and the last one takes all.
#version 460
#define SPARSE 1
#define ADAPTIVE 1
#include "lib/step.glsl"
#include "lib/choice.glsl"
#include "lib/contents.glsl"
#include "lib/near_emitters.glsl"
#include "lib/obstacles.glsl"

bool isNearSmoke(ivec3 block) {
  ivec3 first = max((block * FLOW_CELLS - FLOW_MARGIN) * RATIO, 0);
  ivec3 last = min(((block + 1) * FLOW_CELLS + FLOW_MARGIN) * RATIO, grid.size) - 1;
  bool near = ownLayout.keepsAll != 0 || nearAnEmitter(first, last) ||
              OBSTACLES && nearAnObstacle(metresOf(first), metresOf(last), grid.time);
  ivec3 low = blockOf(OWN, first);
  ivec3 high = blockOf(OWN, last);
  FOR_EACH_SHARED(low, high) near = hasMatter(SHARED_PLACE(low, high), first, last) || near;
  return near;
}

bool isNearLevel(int finer, ivec3 block) {
  ivec3 low = max(2 * block - 1, 0);
  ivec3 high = min(2 * block + 2, sizeOfLevel(finer) - 1 >> FLOW_BITS);
  bool near = false;
  FOR_EACH_SHARED(low, high) near = needs[flowTableIndex(finer, SHARED_PLACE(low, high))] == BLOCK_WANTED || near;
  return near;
}

void main() {
  int level = grid.origin.x;
  ivec3 block = ivec3(gl_WorkGroupID);
  bool wanted = level == 0 ? isNearSmoke(block) : level + 1 == flowLayout.levels || isNearLevel(level - 1, block);
  decide(wanted ? BLOCK_WANTED : BLOCK_EMPTY, flowTableIndex(level, block));
}
