// Sparse storage, as C++ and GLSL both see it. A field lies in an atlas of slots, and a table says
// which slot holds each block of its grid.
#ifndef PYRO_BLOCKS_H
#define PYRO_BLOCKS_H
#include "shared/params.h"

#ifdef __cplusplus
namespace pyro::kernels {
using glm::ivec4;
#endif

// A block repeats the first cells of the next one, so a filtered sample needs only one slot. Both
// blocks compute those cells, from the same values.
#define BLOCK_TEXELS 16
#define BLOCK_CELLS 15

// Every block that is not active has this slot, which holds clean air.
#define AIR_SLOT 0u

// What a step needs of a block. Only traces too faint to keep can drift into a fringe.
#define BLOCK_EMPTY 0u
#define BLOCK_FRINGE 1u
#define BLOCK_WANTED 2u

// The blocks that one group counts, and then places.
#define BLOCKS_IN_A_CHUNK 1024

// A dispatch over the active blocks has this many along y, and the rest along z.
#define BLOCKS_IN_A_ROW 64
// It has 1, 2, 4 and so on groups for each, in this many steps.
#define GROUP_COUNTS 8

// In cells. No trace of a sound flow reaches deeper into a solid.
#define REACH_INTO_SOLIDS 8

// A kernel reads through the source's table, and writes through its own.
#define BINDING_SOURCE_LAYOUT 16
#define BINDING_SOURCE_TABLE 17
#define BINDING_OWN_LAYOUT 18
#define BINDING_OWN_TABLE 19
#define BINDING_ACTIVE_BLOCKS 20
#define BINDING_CONTENTS 21

struct BlockLayout {
  ivec3 size;   // in cells
  float inset;  // keeps rounding from taking a sample into the next slot
  ivec3 blocks;
  int capacity;
  vec3 atlasTexel;
  int keepsAll;
  ivec3 slots;
  float threshold;
  vec4 air;
};

struct BlockCensus {
  ivec4 groupCounts[GROUP_COUNTS];
  int count;
  int mostWanted;  // at any step so far; past the capacity, blocks were lost
  ivec2 padding;
};

struct ShadowBlockParams {
  ivec3 reach;  // of the blur
  float time;
  float surfaceOffset;
};

#ifdef __cplusplus
}  // namespace pyro::kernels
#endif
#endif
