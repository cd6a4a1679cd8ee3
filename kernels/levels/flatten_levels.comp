// Writes one channel of the fields of an adaptive velocity at every cell of level 0, into a dense image.
// Where that level has no block, the velocity and the pressure are interpolated, and each cell gets an
// equal share of the right-hand side.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/flow_block.glsl"

layout(push_constant) uniform ChannelBlock {
  int channel;  // of the velocity, or 3 for the pressure and 4 for the right-hand side
  uint walls;
};
layout(binding = 0) uniform sampler3D velocity;
#define ARRAY source
#define ARRAY_BINDING 2
#include "lib/array.glsl"
layout(binding = 3, r32f) restrict writeonly uniform image3D target;

// From the last centre of a level to an open face, the pressure falls to 0.
float shareBesideOpenFaces(ivec3 cell, int level) {
  float share = 1.0;
  for (int face = 0; face < 6; ++face) {
    int cells = (face & 1) == 0 ? cell[face >> 1] : flowLayout.size[face >> 1] - 1 - cell[face >> 1];
    if (!blocks(walls, face)) share *= min(float(2 * cells + 1) / float(1 << level), 1.0);
  }
  return share;
}

float valueAt(ivec3 cell) {
  Leaf leaf = leafOf(OWN, 0, cell);
  if (channel == 4 || channel == 3 && leaf.level == 0) return sourceOnLevel(leaf.level, leaf.cell) / float(1 << 2 * leaf.level);
  return fetchInLevels(SOURCE, velocity, 0, cell)[channel] * (channel == 3 ? shareBesideOpenFaces(cell, leaf.level) : 1.0);
}

void main() {
  ivec3 cell = ivec3(gl_GlobalInvocationID);
  if (inside(cell, flowLayout.size)) imageStore(target, cell, vec4(valueAt(cell)));
}
