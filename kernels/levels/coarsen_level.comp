// Gives each cell of the next level that lies over this one the mean of its eight parts, in place.
// permute: field
#version 460
#define IN_LEVELS 1
#include "lib/flow_block.glsl"

layout(push_constant) uniform LevelBlock {
  int level;
};
layout(binding = 0) uniform sampler3D field;
layout(binding = 1, VECTOR_FORMAT) writeonly uniform image3D coarsened;

void main() {
  if (!enterFlowBlock(level, ivec3(FLOW_CELLS / 2), false)) return;
  vec4 means[CELLS];
  FOR_EACH_OWN(i) means[i] = filtered(field, vec3(storedAt(2 * ownCell(i)) + 1) * flowLayout.atlasTexel);
  uint slot = flowSlotOf(OWN, level + 1, flowBlock.first >> 1);
  FOR_EACH_OWN(i) {
    if (inside(ownCell(i), sizeOfLevel(level + 1))) imageStore(coarsened, flowTexelOf(slot, ownCell(i)), storable(means[i]));
  }
}
