// For a kernel with a thread for each cell that is stored. With SPARSE, the groups along x share
// one of the active blocks.
#ifndef OWN_BLOCK_GLSL
#define OWN_BLOCK_GLSL
#include "lib/storage.glsl"

#if SPARSE
layout(binding = BINDING_ACTIVE_BLOCKS) restrict readonly buffer ActiveBlock {
  BlockCensus census;
  uvec2 blocksAndSlots[];
};

ivec3 ownBlock;
ivec3 cellToTexel;

// False for the spare groups of the last row.
bool enterBlock() {
  int index = int(gl_WorkGroupID.z * BLOCKS_IN_A_ROW + gl_WorkGroupID.y);
  // Read before the count is known, so that the two waits overlap.
  uvec2 entry = blocksAndSlots[index];
  ownBlock = unpackedPlace(entry.x);
  cellToTexel = unpackedPlace(entry.y) * BLOCK_TEXELS - ownBlock * BLOCK_CELLS;
  return index < census.count;
}

// The first of the thread's cells, of which it has `span`.
ivec3 firstStoredCell(ivec3 span) {
  // One by one: the validation layer misreads a converted vector of specialization constants.
  ivec3 group = ivec3(int(gl_WorkGroupSize.x), int(gl_WorkGroupSize.y), int(gl_WorkGroupSize.z));
  uvec3 parts = uvec3(BLOCK_TEXELS / (group * span));
  uint part = gl_WorkGroupID.x;
  ivec3 place = ivec3(part % parts.x, part / parts.x % parts.y, part / (parts.x * parts.y));
  return ownBlock * BLOCK_CELLS + (place * group + ivec3(gl_LocalInvocationID)) * span;
}
#else
const ivec3 cellToTexel = ivec3(0);

bool enterBlock() {
  return true;
}

ivec3 firstStoredCell(ivec3 span) {
  return ivec3(gl_GlobalInvocationID) * span;
}
#endif

ivec3 storedCell(int i) {
  return firstStoredCell(ivec3(CELLS_X, CELLS_Y, CELLS_Z)) + ownOffset(i);
}

// For one of the thread's own cells. A macro, because GLSL cannot pass an image whose format is
// declared.
#define STORE_OWN(image, cell, size, value) \
  if (inside(cell, size)) imageStore(image, cell + cellToTexel, storable(value))
// The same in a kernel of lib/step.glsl, whose stores may round at random.
#define STORE_CARRIED(image, cell, value) \
  if (inside(cell, grid.size)) imageStore(image, cell + cellToTexel, storable(value, cell))

#endif
