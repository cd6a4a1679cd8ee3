// Reading and writing the 3D images that hold the fields. Positions are in cells, with the centre
// of the first at 0.5.
#ifndef FIELD_GLSL
#define FIELD_GLSL
#include "lib/kernel.glsl"

#if FIELD_HALF
#define VECTOR_FORMAT rgba16f
#define SCALAR_FORMAT r16f
#else
#define VECTOR_FORMAT rgba32f
#define SCALAR_FORMAT r32f
#endif

vec4 storable(vec4 value) {
#if FIELD_HALF
  if (ROUND_IMAGES) return nearestHalf(value);
#endif
  return value;
}

vec4 fetchClamped(sampler3D field, ivec3 cell, ivec3 size) {
  return texelFetch(field, clamp(cell, ivec3(0), size - 1), 0);
}

ivec3 cornerOffset(int corner) {
  return ivec3(corner, corner >> 1, corner >> 2) & 1;
}

// Trilinear and clamped to the edge, at a position from 0 to 1 across the grid.
vec4 filtered(sampler3D field, vec3 place) {
  if (!MANUAL_FILTER) return textureLod(field, place, 0.0);
  ivec3 size = textureSize(field, 0);
  vec3 position = clamp(place, 0.0, 1.0) * vec3(size) - 0.5;
  vec3 weight = fract(position);
  vec4 rows[4];
  [[unroll]] for (int row = 0; row < 4; ++row) {
    ivec3 cell = ivec3(floor(position)) + cornerOffset(2 * row);
    vec4 left = fetchClamped(field, cell, size);
    rows[row] = left + weight.x * (fetchClamped(field, cell + ivec3(1, 0, 0), size) - left);
  }
  vec4 near = rows[0] + weight.y * (rows[1] - rows[0]);
  vec4 far = rows[2] + weight.y * (rows[3] - rows[2]);
  return near + weight.z * (far - near);
}

#endif
