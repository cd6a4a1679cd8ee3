// The tables of sparse storage; see shared/blocks.h.
#ifndef BLOCKS_GLSL
#define BLOCKS_GLSL
#include "lib/field.glsl"
#include "shared/blocks.h"

// Which table a function goes through.
const int SOURCE = 0;
const int OWN = 1;

// A slot's or a block's coordinates, a byte each.
uint packedPlace(ivec3 place) {
  return uint(place.x | place.y << 8 | place.z << 16);
}

ivec3 unpackedPlace(uint word) {
  return ivec3(word, word >> 8, word >> 16) & 255;
}

int indexIn(ivec3 size, ivec3 place) {
  return (place.z * size.y + place.y) * size.x + place.x;
}

// The reverse, for sizes of a few thousand cells at most.
ivec3 placeIn(ivec3 size, int index) {
  int row = smallQuotient(index, size.x);
  int plane = smallQuotient(row, size.y);
  return ivec3(index - row * size.x, row - plane * size.y, plane);
}

#if SPARSE
layout(binding = BINDING_SOURCE_LAYOUT) uniform SourceLayoutBlock {
  BlockLayout sourceLayout;
};
layout(binding = BINDING_SOURCE_TABLE) restrict readonly buffer SourceTableBlock {
  uint sourceSlots[];
};
layout(binding = BINDING_OWN_LAYOUT) uniform OwnLayoutBlock {
  BlockLayout ownLayout;
};
layout(binding = BINDING_OWN_TABLE) restrict readonly buffer OwnTableBlock {
  uint ownSlots[];
};

#define LAYOUT(table, member) (table == OWN ? ownLayout.member : sourceLayout.member)

uint slotOf(int table, ivec3 block) {
  int index = indexIn(LAYOUT(table, blocks), block);
  return table == OWN ? ownSlots[index] : sourceSlots[index];
}

// Of a cell that two blocks hold, the later one.
ivec3 blockOf(int table, ivec3 cell) {
  return min(ivec3(uvec3(cell) / uint(BLOCK_CELLS)), LAYOUT(table, blocks) - 1);
}

// The last of the cells that a block holds.
ivec3 lastCellOf(int table, ivec3 block) {
  return min((block + 1) * BLOCK_CELLS, LAYOUT(table, size) - 1);
}
#endif

#endif
