// Reading a field that is dense, or with SPARSE lies in blocks. A place runs from 0 to 1 across the
// grid.
#ifndef STORAGE_GLSL
#define STORAGE_GLSL
#include "lib/blocks.glsl"

struct Stored {
  vec3 place;  // in the image
  bool isAir;  // its block is not active
};

#if SPARSE
ivec3 texelOf(int table, ivec3 cell) {
  ivec3 block = blockOf(table, cell);
  return unpackedPlace(slotOf(table, block)) * BLOCK_TEXELS + cell - block * BLOCK_CELLS;
}

// In cells, from the centre of the first.
vec3 positionOf(int table, vec3 place) {
  vec3 size = vec3(LAYOUT(table, size));
  return max(min(place * size - 0.5, size - 1.0 - LAYOUT(table, inset)), 0.0);
}

Stored locate(int table, vec3 place) {
  float inset = LAYOUT(table, inset);
  vec3 position = positionOf(table, place);
  ivec3 block = ivec3(position * (1.0 / BLOCK_CELLS));
  uint slot = slotOf(table, block);
  vec3 within = clamp(position - vec3(block) * BLOCK_CELLS, inset, BLOCK_CELLS - inset);
  vec3 texel = vec3(unpackedPlace(slot)) * BLOCK_TEXELS + 0.5 + within;
  return Stored(texel * LAYOUT(table, atlasTexel), slot == AIR_SLOT);
}
#else
ivec3 texelOf(int table, ivec3 cell) {
  return cell;
}

Stored locate(int table, vec3 place) {
  return Stored(place, false);
}
#endif

vec4 fetchStored(int table, sampler3D field, ivec3 cell, ivec3 size) {
  return texelFetch(field, texelOf(table, clamp(cell, ivec3(0), size - 1)), 0);
}

vec4 filteredStored(int table, sampler3D field, vec3 place) {
  return filtered(field, locate(table, place).place);
}

#endif
