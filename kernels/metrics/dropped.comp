// Sums of the soot and the temperature that this step's flow carries into blocks that are not kept.
// permute: flow
#version 460
#define SPARSE 1
#define PARTIALS_BINDING 4
#include "lib/carried.glsl"
#include "lib/reduce.glsl"

layout(binding = 5) restrict readonly buffer NeedsBlock {
  uint needs[];
};

void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  ivec3 blocks = ownLayout.blocks;
  int groups = int(gl_NumWorkGroups.y * gl_NumWorkGroups.z);
  for (int index = groupIndex(); index < blocks.x * blocks.y * blocks.z; index += groups) {
    if (needs[index] != BLOCK_FRINGE) continue;
    ivec3 block = ivec3(index % blocks.x, index / blocks.x % blocks.y, index / (blocks.x * blocks.y));
    for (int i = int(gl_LocalInvocationIndex); i < BLOCK_TEXELS * BLOCK_TEXELS * BLOCK_TEXELS; i += GROUP_THREADS) {
      ivec3 cell = block * BLOCK_CELLS + placeIn(ivec3(BLOCK_TEXELS), i);
      if (inside(cell, grid.size) && blockOf(OWN, cell) == block) total.sums.xy += advectedScalars(cell).wz;
    }
  }
  writePartial(total, false);
}
