// Fills the finest level of the `faces` buffer from the solid cells, eight cells a thread.
#version 460
#include "lib/kernel.glsl"

layout(push_constant) uniform SolverBlock {
  SolverParams solver;
};
layout(binding = 0) restrict readonly buffer SolidBlock {
  uint solidWords[];
};
layout(binding = 1) restrict writeonly buffer FacesBlock {
  uint faceQuads[];
};

// The bits of the eight cells at a place.
uint solidByte(ivec3 place) {
  ivec3 size = solver.level.size;
  if (!inside(place, ivec3(solver.level.quadsPerRow, size.yz))) return 0u;
  uint word = solidWords[(place.z * size.y + place.y) * ((size.x + 31) / 32) + place.x / 4];
  return word >> 8 * (place.x & 3) & 0xFFu;
}

// Moves bits 0, 2, 4 and 6 to the lowest bit of each byte.
uint spread(uint bits) {
  return (bits & 1u) | (bits & 4u) << 6 | (bits & 16u) << 12 | (bits & 64u) << 18;
}

void main() {
  ivec3 size = solver.level.size;
  ivec3 place = ownCell(0);
  if (!inside(place, ivec3(solver.level.quadsPerRow, size.yz))) return;
  uint own = solidByte(place);
  uint beyond[6];
  [[unroll]] for (int face = 0; face < 6; ++face) {
    beyond[face] = solidByte(place + (2 * (face & 1) - 1) * unitAlong(face >> 1));
  }
  beyond[0] = own << 1 | beyond[0] >> 7;
  beyond[1] = own >> 1 | beyond[1] << 7;
  [[unroll]] for (int parity = 0; parity < 2; ++parity) {
    uint quad = spread(own >> parity) * SOLID_CELL;
    [[unroll]] for (int face = 0; face < 6; ++face) quad |= spread(beyond[face] >> parity) << face;
    faceQuads[packedQuad(size, place, (parity + place.y + place.z) & 1)] = quad;
  }
}
