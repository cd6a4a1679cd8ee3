// Where in each block the scalars differ from clean air: for each axis, a bit for each plane. The
// first word has x and y, and the second z.
#ifndef CONTENTS_GLSL
#define CONTENTS_GLSL
#include "lib/own_block.glsl"

#if SPARSE
layout(binding = BINDING_CONTENTS) restrict buffer ContentsBlock {
  uvec2 contents[];
};

// As much of each as counts like one unit of soot.
const vec4 SCALAR_UNITS = vec4(1.0, 100.0, 1000.0, 1.0);

bool isMatter(vec4 scalars) {
  // Written so that NaN is kept, and found.
  return !all(lessThanEqual(abs(scalars - ownLayout.air), ownLayout.threshold * SCALAR_UNITS));
}

// Whether the block has matter in the planes from `low` to `high` of every axis.
bool hasMatter(ivec3 block, ivec3 low, ivec3 high) {
  uvec2 words = contents[indexIn(ownLayout.blocks, block)];
  uvec3 planes = uvec3(words.x & 0xFFFFu, words.x >> 16, words.y);
  uvec3 from = uvec3(max(low - block * BLOCK_CELLS, 0));
  uvec3 to = uvec3(min(high - block * BLOCK_CELLS, BLOCK_CELLS));
  return all(notEqual((planes & (uvec3(2u) << to) - 1u) >> from, uvec3(0u)));
}

uvec2 ownContents = uvec2(0u);
shared uint groupContents[2];

void noteContents(ivec3 cell, vec4 scalars) {
  uvec3 plane = uvec3(cell - ownBlock * BLOCK_CELLS);
  if (inside(cell, ownLayout.size) && isMatter(storable(scalars)))
    ownContents |= uvec2(1u << plane.x | 0x10000u << plane.y, 1u << plane.z);
}

// Path 1 gathers a group's bits in shared memory first. An OR is the same in any order.
void storeContents() {
  int index = indexIn(ownLayout.blocks, ownBlock);
  if (PATH == 1) {
    uint thread = gl_LocalInvocationIndex;
    if (thread < 2u) groupContents[thread] = 0u;
    barrier();
    if (ownContents.y != 0u) {
      atomicOr(groupContents[0], ownContents.x);
      atomicOr(groupContents[1], ownContents.y);
    }
    barrier();
    ownContents = thread == 0u ? uvec2(groupContents[0], groupContents[1]) : uvec2(0u);
  }
  if (ownContents.y == 0u) return;
  atomicOr(contents[index].x, ownContents.x);
  atomicOr(contents[index].y, ownContents.y);
}
#else
void noteContents(ivec3 cell, vec4 scalars) {}
void storeContents() {}
#endif

#endif
