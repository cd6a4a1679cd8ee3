#ifndef LATTICE_GLSL
#define LATTICE_GLSL

// Four values from -1 to 1 for a lattice point, from the bytes of an integer hash.
vec4 latticeValues(ivec3 point, uint seed) {
  uvec3 at = uvec3(point);
  uint hash = at.x * 0x8DA6B343u + at.y * 0xD8163841u + at.z * 0xCB1AB31Fu + seed * 0x9E3779B9u;
  hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
  return 2.0 * unpackUnorm4x8(hash ^ hash >> 16) - 1.0;
}

#endif
