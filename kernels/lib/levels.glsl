// Reading a field of an adaptive velocity; see shared/levels.h. Where a level has no block, its values
// are interpolated from the next level that has one. Cells and positions are those of the given level.
#ifndef LEVELS_GLSL
#define LEVELS_GLSL
#include "lib/blocks.glsl"
#include "shared/levels.h"

#if ADAPTIVE
layout(binding = BINDING_FLOW_LAYOUT) uniform FlowLayoutBlock {
  FlowLayout flowLayout;
};
layout(binding = BINDING_FLOW_SOURCE_TABLE) restrict readonly buffer FlowSourceTableBlock {
  uint flowSourceSlots[];
};
layout(binding = BINDING_FLOW_OWN_TABLE) restrict readonly buffer FlowOwnTableBlock {
  uint flowOwnSlots[];
};

ivec3 sizeOfLevel(int level) {
  return flowLayout.size >> level;
}

ivec3 withinLevel(int level, ivec3 cell) {
  return clamp(cell, ivec3(0), sizeOfLevel(level) - 1);
}

int flowTableIndex(int level, ivec3 block) {
  return indexIn(flowLayout.blocks, block + ivec3(0, 0, level * flowLayout.blocks.z));
}

uint flowSlotOf(int table, int level, ivec3 cell) {
  int index = flowTableIndex(level, cell >> FLOW_BITS);
  return table == OWN ? flowOwnSlots[index] : flowSourceSlots[index];
}

int numberOfSlot(uint slot) {
  return indexIn(ivec3(flowLayout.slots, 1), unpackedPlace(slot));
}

ivec3 flowTexelOf(uint slot, ivec3 cell) {
  return unpackedPlace(slot) * FLOW_TEXELS + (cell & FLOW_CELLS - 1);
}

// The last level lacks a block only if the pool is full, and then the step fails.
bool endsSearch(uint slot, int level) {
  return slot != AIR_SLOT || level + 1 >= flowLayout.levels;
}

struct Leaf {
  int level;
  ivec3 cell;
  uint slot;
};

// The cell itself if it is stored, and otherwise the first one around it that is.
Leaf leafOf(int table, int level, ivec3 cell) {
  uint slot = flowSlotOf(table, level, cell);
  while (!endsSearch(slot, level)) slot = flowSlotOf(table, ++level, cell >>= 1);
  return Leaf(level, cell, slot);
}

// In the image. `within` counts cells from the centre of the block's first. A kernel that reads a
// snapshot, whose atlas has a depth of its own, defines ANY_ATLAS.
vec3 placeInSlot(sampler3D field, uint slot, vec3 within) {
  vec3 texel = vec3(unpackedPlace(slot)) * FLOW_TEXELS + 0.5 + within;
#ifdef ANY_ATLAS
  return texel / vec3(textureSize(field, 0));
#else
  return texel * flowLayout.atlasTexel;
#endif
}

// In cells from the centre of the first, and just inside the last.
vec3 fromFirstCentre(int level, vec3 position) {
  return max(min(position - 0.5, vec3(sizeOfLevel(level) - 1) - flowLayout.inset), 0.0);
}

vec4 filteredInLevels(int table, sampler3D field, int level, vec3 position) {
  vec3 centred = fromFirstCentre(level, position);
  uint slot = flowSlotOf(table, level, ivec3(centred));
  while (!endsSearch(slot, level)) {
    centred = fromFirstCentre(++level, position *= 0.5);
    slot = flowSlotOf(table, level, ivec3(centred));
  }
  vec3 within = centred - vec3(ivec3(centred) & -FLOW_CELLS);
  return filtered(field, placeInSlot(field, slot, clamp(within, flowLayout.inset, FLOW_CELLS - flowLayout.inset)));
}

vec4 fetchInLevels(int table, sampler3D field, int level, ivec3 cell) {
  cell = withinLevel(level, cell);
  uint slot = flowSlotOf(table, level, cell);
  if (endsSearch(slot, level)) return texelFetch(field, flowTexelOf(slot, cell), 0);
  return filteredInLevels(table, field, level + 1, 0.5 * vec3(cell) + 0.25);
}
#endif

#endif
