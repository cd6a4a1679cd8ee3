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
  return (faces & SOLID_BIT) != 0u;
}

#endif
