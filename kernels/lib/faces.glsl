// Which faces of each cell a solid blocks: a byte a cell in the packed layout, at binding 1.
#ifndef FACES_GLSL
#define FACES_GLSL
#include "lib/kernel.glsl"

layout(binding = 1) restrict readonly buffer FacesBlock {
  uint faceQuads[];
};

uint facesAt(ivec3 size, int firstQuad, ivec3 cell) {
  if (!OBSTACLES) return 0u;
  uint index = packedIndex(size, cell);
  return faceQuads[uint(firstQuad) + (index >> 2)] >> 8u * (index & 3u) & 0xFFu;
}

bool blocks(uint faces, int face) {
  return (faces >> face & 1u) != 0u;
}

bool isSolid(uint faces) {
  return OBSTACLES && faces == SOLID_CELL;
}

// In mgpcg's cycle a coarse cell stands for the largest connected part of its children. The others
// are strays, and belong to the coarse cell beside their parent along this axis. It is -1 otherwise.
const bool STRAYS = OBSTACLES && SYMMETRIC;

int adoptionAxis(uint faces) {
  return !STRAYS || isSolid(faces) ? -1 : int(faces >> 6) - 1;
}

#endif
