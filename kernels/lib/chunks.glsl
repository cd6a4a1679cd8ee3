// The wanted blocks get their slots in the order of the grid, by counting those before each. No
// atomic hands out a slot, so the same needs always give the same atlas.
#ifndef CHUNKS_GLSL
#define CHUNKS_GLSL
#include "lib/blocks.glsl"

layout(binding = 0) uniform LayoutBlock {
  BlockLayout pool;
};
// The blocks' needs, padded to whole chunks, and then how many of each chunk are wanted.
layout(binding = 1) restrict buffer NeedsBlock {
  uint needs[];
};

const int OWN_BLOCKS = BLOCKS_IN_A_CHUNK / GROUP_THREADS;
shared uint threadCounts[GROUP_THREADS];

int ownIndex(int i) {
  return int(gl_GlobalInvocationID.x) * OWN_BLOCKS + i;
}

uint countIndex(uint chunk) {
  return gl_NumWorkGroups.x * BLOCKS_IN_A_CHUNK + chunk;
}

uint countOwn() {
  uint count = 0u;
  for (int i = 0; i < OWN_BLOCKS; ++i) count += uint(needs[ownIndex(i)] == BLOCK_WANTED);
  return count;
}

// The sum of `own` over the group's first `threads`. All of them must call it.
uint sumOverThreads(uint own, uint threads) {
  barrier();
  threadCounts[gl_LocalInvocationIndex] = own;
  barrier();
  uint sum = 0u;
  for (uint thread = 0u; thread < threads; ++thread) sum += threadCounts[thread];
  return sum;
}

#endif
