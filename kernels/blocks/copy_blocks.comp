// Fills the active blocks from a copy of the scalars, and notes their contents.
// permute: field
#version 460
#define SPARSE 1
#include "lib/contents.glsl"

layout(binding = 0) uniform sampler3D source;
layout(binding = 1, VECTOR_FORMAT) restrict writeonly uniform image3D target;

void main() {
  if (!enterBlock()) return;
  ivec3 cell = storedCell(0);
  ivec3 within = min(cell, ownLayout.size - 1);
  // From its own block, since the repeated cells may differ from an inactive neighbour's.
  ivec3 toCopy = unpackedPlace(slotOf(SOURCE, ownBlock)) * BLOCK_TEXELS - ownBlock * BLOCK_CELLS;
  vec4 values = texelFetch(source, BOTH_IN_BLOCKS ? within + toCopy : within, 0);
  STORE_OWN(target, cell, ownLayout.size, values);
  noteContents(cell, values);
  storeContents();
}
