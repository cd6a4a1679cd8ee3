#ifndef LATTICE_GLSL
#define LATTICE_GLSL

uint latticeHash(ivec3 point, uint seed) {
  uvec3 at = uvec3(point);
  uint hash = at.x * 0x8DA6B343u + at.y * 0xD8163841u + at.z * 0xCB1AB31Fu + seed * 0x9E3779B9u;
  hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
  return hash ^ hash >> 16;
}

// Four values from -1 to 1 for a lattice point.
vec4 latticeValues(ivec3 point, uint seed) {
  return 2.0 * unpackUnorm4x8(latticeHash(point, seed)) - 1.0;
}

#endif
