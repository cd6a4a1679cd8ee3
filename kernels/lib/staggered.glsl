// A velocity on the faces of the cells. A texel holds the three lower faces of its cell, and in its
// fourth channel the fuel that burnt there. So the image is one texel longer than the grid:
//
//     +--y--+--y--+         A texel past the grid has the upper face of the last cell. Its other
//     x     x     x         channels repeat that cell's, so that filtering clamps as it does for
//     +--y--+--y--+         any other field.
//     x     x     x
//     +--y--+--y--+
#ifndef STAGGERED_GLSL
#define STAGGERED_GLSL
#include "lib/step.glsl"

#define FOR_EACH_AXIS(axis) [[unroll]] for (int axis = 0; axis < 3; ++axis)
#define STORE_FACES(image, texel, value) \
  if (inside(texel, grid.size + 1)) imageStore(image, texel, storable(value, texel))

vec4 fetchFaces(sampler3D field, ivec3 texel) {
  return texelFetch(field, min(texel, grid.size), 0);
}

// The face that a texel's channel stands for: as the index of its own texel, and in cells.
ivec3 faceOf(ivec3 texel, int axis) {
  return min(texel, grid.size - 1 + unitAlong(axis));
}

vec3 insetOfFaces(int axis) {
  return 0.5 - 0.5 * vec3(unitAlong(axis));
}

vec3 positionOfFace(ivec3 texel, int axis) {
  return vec3(faceOf(texel, axis)) + insetOfFaces(axis);
}

bool isOnWall(ivec3 texel, int axis) {
  return texel[axis] == 0 ? isWall(2 * axis) : texel[axis] == grid.size[axis] && isWall(2 * axis + 1);
}

// `faces` are those of the texel's cell.
bool touchesSolid(ivec3 texel, int axis, uint faces) {
  return texel[axis] == grid.size[axis] ? isSolid(faces) : blocks(faces, 2 * axis);
}

// All six of a cell's.
struct Faces {
  vec4 lower;
  vec3 upper;
};

Faces facesAround(sampler3D field, ivec3 cell) {
  cell = clamp(cell, ivec3(0), grid.size - 1);
  Faces faces;
  faces.lower = texelFetch(field, cell, 0);
  FOR_EACH_AXIS(axis) faces.upper[axis] = texelFetch(field, cell + unitAlong(axis), 0)[axis];
  return faces;
}

vec4 centreOf(Faces faces) {
  return vec4(0.5 * (faces.lower.xyz + faces.upper), faces.lower.w);
}

// What a texel holds, from the faces of its cell, or of the last one.
vec4 texelFrom(Faces faces, ivec3 texel) {
  return vec4(mix(faces.lower.xyz, faces.upper, equal(texel, grid.size)), faces.lower.w);
}

// The right-hand side of the pressure equation in a fluid cell.
float pressureSource(Faces faces) {
  return dot(faces.upper - faces.lower.xyz, vec3(1.0)) - scene.expansion * faces.lower.w / grid.cellsPerSpeed;
}

#endif
