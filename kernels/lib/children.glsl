// For the kernels that derive a coarse level's faces, a quad of coarse cells a thread.
// A set of children is a bit for each, with x in the lowest bit of its number.
#ifndef CHILDREN_GLSL
#define CHILDREN_GLSL
#include "lib/kernel.glsl"

layout(push_constant) uniform SolverBlock {
  SolverParams solver;
};
layout(binding = 0) restrict buffer FacesBlock {
  uint faceQuads[];
};
// For each coarse cell the set of its strays, a byte in the packed layout.
layout(binding = 1) restrict buffer StraysBlock {
  uint strayQuads[];
};

// The children on the low side of each axis.
const uint LOW_CHILDREN[3] = {0x55u, 0x33u, 0x0Fu};

struct Children {
  uint fluid;
  uint open[6];  // by face
};

ivec3 childOf(ivec3 parent, int child) {
  return 2 * parent + (ivec3(child, child >> 1, child >> 2) & 1);
}

// On an odd side the last cell counts twice.
Children childrenOf(ivec3 parent) {
  Level fine = solver.level;
  uvec2 bytes = uvec2(0u);
  [[unroll]] for (int child = 0; child < 8; ++child) {
    uint index = packedIndex(fine.size, min(childOf(parent, child), fine.size - 1));
    uint faces = faceQuads[uint(fine.firstQuad) + (index >> 2)] >> 8u * (index & 3u) & 0xFFu;
    bytes[child >> 2] |= faces << 8 * (child & 3);
  }
  Children children = Children(0xFFu, uint[](0xFFu, 0xFFu, 0xFFu, 0xFFu, 0xFFu, 0xFFu));
  if (bytes == uvec2(0u)) return children;
  [[unroll]] for (int child = 0; child < 8; ++child) {
    uint faces = bytes[child >> 2] >> 8 * (child & 3) & 0xFFu;
    children.fluid ^= uint(faces == SOLID_CELL) << child;
    [[unroll]] for (int face = 0; face < 6; ++face) children.open[face] ^= (faces >> face & 1u) << child;
  }
  return children;
}

uint byteOf(Level coarse, ivec3 parent);

// Returns false in a thread that has no quad.
bool computeQuad(Level coarse, out int index, out uint quad) {
  ivec3 place = ownCell(0);
  int parity = place.x & 1;
  place.x >>= 1;
  if (!inside(place, ivec3(coarse.quadsPerRow, coarse.size.yz))) return false;
  quad = 0u;
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    quad |= byteOf(coarse, ivec3(8 * place.x + parity + 2 * lane, place.yz)) << 8 * lane;
  }
  index = packedQuad(coarse.size, place, (parity + place.y + place.z) & 1);
  return true;
}

#endif
