// From the pool's list of active blocks, writes each block's neighbours, and the groups that cover each
// level.
#version 460
#define ADAPTIVE 1
#include "lib/levels.glsl"

layout(binding = BINDING_ACTIVE_BLOCKS) restrict readonly buffer ActiveBlock {
  BlockCensus census;
  uvec2 blocksAndSlots[];
};
layout(binding = BINDING_FLOW_BLOCKS) restrict writeonly buffer FlowBlocksBlock {
  LevelRange levelRanges[MAX_LEVELS + 1];
  FlowBlock flowBlocks[];
};

// With all its levels, the table may be deeper than a byte can count.
int tablePlaneOf(int index) {
  return int(blocksAndSlots[index].x >> 16);
}

int blocksBefore(int level) {
  int low = 0;
  for (int high = census.count; low < high;) {
    int middle = (low + high) / 2;
    if (tablePlaneOf(middle) < level * flowLayout.blocks.z) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void listRange(int range) {
  int first = range == ALL_LEVELS ? 0 : blocksBefore(range);
  int count = blocksBefore(range + 1) - first;
  levelRanges[range].first = first;
  levelRanges[range].count = count;
  for (int i = 0; i < FLOW_GROUP_COUNTS; ++i)
    levelRanges[range].groupCounts[i] = ivec4(1 << i, min(count, BLOCKS_IN_A_ROW), (count + BLOCKS_IN_A_ROW - 1) / BLOCKS_IN_A_ROW, 0);
}

void listBlock(int index) {
  FlowBlock block;
  block.level = tablePlaneOf(index) / flowLayout.blocks.z;
  block.first = FLOW_CELLS * ivec3(unpackedPlace(blocksAndSlots[index].x).xy, tablePlaneOf(index) % flowLayout.blocks.z);
  block.slot = blocksAndSlots[index].y;
  block.borders = 0u;
  [[unroll]] for (int face = 0; face < 6; ++face) {
    ivec3 next = block.first + FLOW_CELLS * stepAcross(face);
    bool within = inside(next, sizeOfLevel(block.level));
    uint slot = within ? flowSlotOf(OWN, block.level, next) : AIR_SLOT;
    block.beyond[face] = numberOfSlot(slot);
    block.borders |= uint(within && !endsSearch(slot, block.level)) << face;
  }
  flowBlocks[index] = block;
}

void main() {
  int index = int(gl_GlobalInvocationID.x);
  if (index <= ALL_LEVELS) listRange(index);
  if (index < census.count) listBlock(index);
}
