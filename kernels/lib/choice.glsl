// For a kernel in which each group decides what is needed of one block.
#ifndef CHOICE_GLSL
#define CHOICE_GLSL
#include "lib/blocks.glsl"

layout(binding = 3) restrict buffer NeedsBlock {
  uint needs[];
};

shared uint groupNeed;

// Visits this thread's share of the places from `low` to `high`, CELLS_X at a time so that their
// reads overlap. The last place may come more than once.
#define FOR_EACH_SHARED(low, high)                                                            \
  for (int nextIndex = int(gl_LocalInvocationIndex), lastIndex = indexIn(high - low + 1, high - low); \
       nextIndex <= lastIndex; nextIndex += CELLS_X * GROUP_THREADS)                          \
    [[unroll]] for (int turn = 0; turn < CELLS_X; ++turn)
#define SHARED_PLACE(low, high) \
  (low + placeIn(high - low + 1, min(nextIndex + turn * GROUP_THREADS, lastIndex)))

// The greatest need that any thread has found. All of them must call it.
uint greatestOf(uint need) {
  if (gl_LocalInvocationIndex == 0u) groupNeed = BLOCK_EMPTY;
  barrier();
  if (need != BLOCK_EMPTY) atomicMax(groupNeed, need);
  barrier();
  return groupNeed;
}

// Stores that, for the block with this index or for the group's own.
void decide(uint need, int index) {
  need = greatestOf(need);
  if (gl_LocalInvocationIndex == 0u) needs[index] = need;
}

void decide(uint need) {
  decide(need, indexIn(ownLayout.blocks, ivec3(gl_WorkGroupID)));
}

#endif
