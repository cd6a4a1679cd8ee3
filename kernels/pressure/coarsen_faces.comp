// Fills the next coarser level of the `faces` buffer, a quad a thread. A coarse face is blocked
// only if all the fine faces in it are. That errs towards corrections that are too small, so the
// cycle stays stable.
#version 460
#include "lib/kernel.glsl"

layout(push_constant) uniform SolverBlock {
  SolverParams solver;
};
layout(binding = 0) restrict buffer FacesBlock {
  uint faceQuads[];
};

uint coarseFaces(Level fine, ivec3 parent) {
  uint faces = SOLID_BIT | 63u;
  [[unroll]] for (int corner = 0; corner < 8; ++corner) {
    ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
    uint index = packedIndex(fine.size, min(2 * parent + offset, fine.size - 1));
    uint child = faceQuads[uint(fine.firstQuad) + (index >> 2)] >> 8u * (index & 3u);
    uint innerFaces = (2u >> offset.x) | (8u >> offset.y) | (32u >> offset.z);
    faces &= child | innerFaces;
  }
  return faces;
}

void main() {
  Level coarse = coarser(solver.level);
  ivec3 place = ownCell(0);
  int parity = place.x & 1;
  place.x >>= 1;
  if (!inside(place, ivec3(coarse.quadsPerRow, coarse.size.yz))) return;
  uint quad = 0u;
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    quad |= coarseFaces(solver.level, ivec3(8 * place.x + parity + 2 * lane, place.yz)) << 8 * lane;
  }
  int colour = (parity + place.y + place.z) & 1;
  faceQuads[coarse.firstQuad + packedQuad(coarse.size, place, colour)] = quad;
}
