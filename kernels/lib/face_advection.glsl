// Advection of a staggered velocity. Each face has a trace of its own.
#ifndef FACE_ADVECTION_GLSL
#define FACE_ADVECTION_GLSL
#include "lib/open_faces.glsl"
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 3) uniform sampler3D velocity;

// Column `axis` is how far that face moves in a step, in cells.
mat3 shiftsAt(ivec3 texel, vec3 own) {
  mat3 shifts;
  FOR_EACH_AXIS(axis) {
    shifts[axis] = 0.5 * (fetch(velocity, texel).xyz + fetch(velocity, texel - unitAlong(axis)).xyz);
    shifts[axis][axis] = own[axis];
  }
  return shifts * grid.cellsPerSpeed;
}

vec3 faceTexel() {
  return 1.0 / vec3(grid.size + 1);
}

float filteredFace(sampler3D field, ivec3 texel, int axis, vec3 offset) {
  return filtered(field, (vec3(faceOf(texel, axis)) + 0.5 + offset) * faceTexel())[axis];
}

vec3 advectedFaces(ivec3 texel) {
  mat3 shifts = shiftsAt(texel, fetchFaces(faceVelocity, texel).xyz);
  vec3 result;
  FOR_EACH_AXIS(axis) {
    float value = filteredFace(faceVelocity, texel, axis, -shifts[axis]);
    float entering = enteringShare(positionOfFace(texel, axis) - shifts[axis], insetOfFaces(axis));
    result[axis] = value + entering * (scene.initialVelocity[axis] - value);
  }
  return result;
}

#endif
