// Writes the table, the list of active blocks and the counts of groups that cover them, and empties
// the blocks' contents. What does not fit the atlas is left out, and shows in the census.
#version 460
#include "lib/chunks.glsl"

layout(binding = 2) restrict writeonly buffer TableBlock {
  uint slots[];
};
layout(binding = 3) restrict buffer ActiveBlock {
  BlockCensus census;
  uvec2 blocksAndSlots[];
};
layout(binding = 4) restrict writeonly buffer ContentsBlock {
  uvec2 contents[];
};

uint packedPlaceOf(int index, ivec3 size) {
  return packedPlace(ivec3(index % size.x, index / size.x % size.y, index / (size.x * size.y)));
}

void takeCensus(int wanted) {
  int count = min(wanted, pool.capacity);
  census.count = count;
  census.mostWanted = max(census.mostWanted, wanted);
  for (int i = 0; i < GROUP_COUNTS; ++i)
    census.groupCounts[i] = ivec4(1 << i, min(count, BLOCKS_IN_A_ROW), (count + BLOCKS_IN_A_ROW - 1) / BLOCKS_IN_A_ROW, 0);
}

void main() {
  uint thread = gl_LocalInvocationIndex;
  uint earlier = 0u;
  for (uint chunk = thread; chunk < gl_WorkGroupID.x; chunk += GROUP_THREADS) earlier += needs[countIndex(chunk)];
  int before = int(sumOverThreads(earlier, GROUP_THREADS));
  before += int(sumOverThreads(countOwn(), thread));

  for (int i = 0; i < OWN_BLOCKS; ++i) {
    int index = ownIndex(i);
    bool wanted = needs[index] == BLOCK_WANTED;
    // The first slot is the air's.
    uint slot = wanted && before < pool.capacity ? packedPlaceOf(before + 1, pool.slots) : AIR_SLOT;
    if (slot != AIR_SLOT) blocksAndSlots[before] = uvec2(packedPlaceOf(index, pool.blocks), slot);
    slots[index] = slot;
    contents[index] = uvec2(0u);
    before += int(wanted);
  }
  if (gl_GlobalInvocationID.x == gl_NumWorkGroups.x * GROUP_THREADS - 1u) takeCensus(before);
}
