// For a kernel whose cells may lie in the blocks of an adaptive velocity. With IN_LEVELS, the groups
// along x share one block.
#ifndef FLOW_BLOCK_GLSL
#define FLOW_BLOCK_GLSL
#include "lib/levels.glsl"

#if IN_LEVELS
layout(binding = BINDING_FLOW_BLOCKS) restrict readonly buffer FlowBlocksBlock {
  LevelRange levelRanges[MAX_LEVELS + 1];
  FlowBlock flowBlocks[];
};

FlowBlock flowBlock;
int ownNumber;
int ownLevel;

void takeFlowBlock(int index) {
  flowBlock = flowBlocks[index];
  ownNumber = index + 1;
  ownLevel = flowBlock.level;
}

// `range` is a level or ALL_LEVELS. A block has `places` for the kernel's threads to share. The result
// is false for the spare groups of the last row.
bool enterFlowBlock(int range, ivec3 places, bool backwards) {
  int index = int(gl_WorkGroupID.z * BLOCKS_IN_A_ROW + gl_WorkGroupID.y);
  int count = levelRanges[range].count;
  // Where the range starts the list, the block is read before the count is known.
  if (range == 0 || range == ALL_LEVELS) {
    takeFlowBlock(backwards ? max(count - 1 - index, 0) : index);
  } else {
    takeFlowBlock(levelRanges[range].first + index);
  }
  // One by one: the validation layer misreads a converted vector of specialization constants.
  ivec3 covered = ivec3(int(gl_WorkGroupSize.x) * CELLS_X, int(gl_WorkGroupSize.y) * CELLS_Y, int(gl_WorkGroupSize.z) * CELLS_Z);
  uvec3 parts = uvec3(max(places / covered, 1));
  uint part = gl_WorkGroupID.x;
  ivec3 place = ivec3(part % parts.x, part / parts.x % parts.y, part / (parts.x * parts.y));
  groupCorner = (flowBlock.first >> FLOW_BITS) * places + place * covered;
  return index < count;
}

// Where one of the block's own cells lies in an image.
ivec3 storedAt(ivec3 cell) {
  return cell + (unpackedPlace(flowBlock.slot) * FLOW_TEXELS - flowBlock.first);
}

// Whether the level ends at this face of one of the block's own cells.
bool isBorder(ivec3 cell, int face) {
  return (flowBlock.borders >> face & 1u) != 0u && (cell[face >> 1] + (face & 1) & FLOW_CELLS - 1) == 0;
}

// Whether the level has all the cells of one plane that the confinement of a cell there would read.
bool hasReachInPlane(ivec3 cell) {
  bool has = true;
  [[unroll]] for (int corner = 0; corner < 4; ++corner) {
    ivec3 far = cell + ivec3(CONFINEMENT_REACH * (2 * cornerOffset(corner).xy - 1), 0);
    has = flowSlotOf(OWN, ownLevel, withinLevel(ownLevel, far)) != AIR_SLOT && has;
  }
  return has;
}

bool isConfined(ivec3 cell) {
  ivec3 reach = ivec3(0, 0, CONFINEMENT_REACH);
  return hasReachInPlane(cell - reach) && hasReachInPlane(cell + reach);
}
#else
const int ownLevel = 0;

ivec3 storedAt(ivec3 cell) {
  return cell;
}

bool isBorder(ivec3 cell, int face) {
  return false;
}

bool isConfined(ivec3 cell) {
  return true;
}
#endif

// Of the kernel's own cells, in those of level 0.
float levelWidth() {
  return float(1 << ownLevel);
}

#endif
