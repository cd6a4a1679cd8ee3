// An adaptive velocity, as C++ and GLSL both see it. Level 0 has the cells of the velocity's grid,
// and each further level has cells twice as wide. The last one covers the box. The others have
// blocks only where they are needed, and each has a margin around the level before it:
//
//   level 0           |-|-|-|
//   level 1       |---|---|---|---|
//   level 2   |-------|-------|-------|-------|
//
// All levels share one pool of shared/blocks.h, in whose table they follow one another along z.
#ifndef PYRO_LEVELS_H
#define PYRO_LEVELS_H
#include "shared/blocks.h"

#ifdef __cplusplus
namespace pyro::kernels {
#endif

#define FLOW_BITS 5
#define FLOW_CELLS (1 << FLOW_BITS)
// After its own cells, a block in an image has a pad: the first cells of the next block. So a
// filtered sample needs only one slot. One more texel keeps the slots aligned with the sectors of
// memory.
#define FLOW_TEXELS (FLOW_CELLS + 2)

// Level 0 reaches this many of its cells past the smoke, the emitters and the obstacles.
#define FLOW_MARGIN 4
// The confinement reads this far, so it leaves out the cells that are nearer to a level's border.
#define CONFINEMENT_REACH 2

#define FILL_WINDOW 4
#define LARGEST_KEPT_PRESSURE 60000.0f

#define MAX_LEVELS 8
// A dispatch covers the blocks of one level, or with this those of all.
#define ALL_LEVELS MAX_LEVELS
// It has 1, 2, 4 and so on groups for each block, in this many steps.
#define FLOW_GROUP_COUNTS 11

// The velocity of the last step lies in the source's table, and all else in the kernel's own.
#define BINDING_FLOW_LAYOUT 24
#define BINDING_FLOW_SOURCE_TABLE 25
#define BINDING_FLOW_OWN_TABLE 26
#define BINDING_FLOW_BLOCKS 27

struct FlowLayout {
  ivec3 size;    // of level 0
  float inset;   // as in BlockLayout
  ivec3 blocks;  // of level 0
  int levels;
  vec3 atlasTexel;
  int padding;
  ivec2 slots;  // in a layer of the atlas
};

// The active blocks are listed level by level.
struct LevelRange {
  ivec4 groupCounts[FLOW_GROUP_COUNTS];
  int first;
  int count;
  ivec2 padding;
};

// A block's number says where it lies in the solver's arrays. It is one more than its place in the
// list, because the number 0 stands for every inactive block, and holds zeros.
struct FlowBlock {
  ivec3 first;  // of its cells
  int level;
  uint slot;
  uint borders;   // a bit for each face at which its level ends within the box
  int beyond[6];  // the number of the block at each face
};

#ifdef __cplusplus
}  // namespace pyro::kernels
#endif
#endif
