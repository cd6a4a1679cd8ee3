// Which blocks a copy of the scalars needs: those that it has, or if it is dense those with matter.
#version 460
#define SPARSE 1
#include "lib/choice.glsl"
#include "lib/contents.glsl"

layout(binding = 2) uniform sampler3D source;

void main() {
  ivec3 block = ivec3(gl_WorkGroupID);
  ivec3 first = block * BLOCK_CELLS;
  ivec3 last = lastCellOf(OWN, block);
  bool wanted = ownLayout.keepsAll != 0;
  if (BOTH_IN_BLOCKS) {
    wanted = wanted || slotOf(SOURCE, block) != AIR_SLOT;
  } else {
    FOR_EACH_SHARED(first, last) wanted = isMatter(texelFetch(source, SHARED_PLACE(first, last), 0)) || wanted;
  }
  decide(wanted ? BLOCK_WANTED : BLOCK_EMPTY);
}
