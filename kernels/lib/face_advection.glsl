// Advection of a staggered velocity. Each face has a trace of its own.
#ifndef FACE_ADVECTION_GLSL
#define FACE_ADVECTION_GLSL
#include "lib/open_faces.glsl"
#include "lib/staggered.glsl"

layout(binding = 2) uniform sampler3D faceVelocity;
layout(binding = 3) uniform sampler3D velocity;

// Column `axis` is for that face, in cells.
struct Traces {
  mat3 starts;  // the indices of the faces
  mat3 shifts;  // how far each moves in a step
  bool mayLeaveGrid;
};

Traces tracesAt(ivec3 texel, vec3 own) {
  Traces traces;
  vec3 index = vec3(texel);
  vec3 cell = min(index, vec3(grid.size - 1));
  vec3 reach = vec3(0.0);
  FOR_EACH_AXIS(axis) {
    traces.starts[axis] = mix(cell, index, bvec3(unitAlong(axis)));
    ivec3 above = min(texel, grid.size - 1);
    ivec3 below = above;
    below[axis] = max(texel[axis] - 1, 0);
    vec3 speed = 0.5 * (texelFetch(velocity, above, 0).xyz + texelFetch(velocity, below, 0).xyz);
    speed[axis] = own[axis];
    traces.shifts[axis] = speed * grid.cellsPerSpeed;
    reach += abs(traces.shifts[axis]);
  }
  traces.mayLeaveGrid = any(greaterThanEqual(reach, min(index, vec3(grid.size - 1) - index)));
  return traces;
}

vec3 faceTexel() {
  return 1.0 / vec3(grid.size + 1);
}

float filteredFace(sampler3D field, vec3 index, int axis) {
  return filtered(field, (index + 0.5) * faceTexel())[axis];
}

vec3 advectedFaces(ivec3 texel) {
  texel = min(texel, grid.size);
  Traces traces = tracesAt(texel, texelFetch(faceVelocity, texel, 0).xyz);
  mat3 sources = traces.starts - traces.shifts;
  vec3 result;
  FOR_EACH_AXIS(axis) result[axis] = filteredFace(faceVelocity, sources[axis], axis);
  if (!traces.mayLeaveGrid) return result;
  FOR_EACH_AXIS(axis) {
    float entering = enteringShare(sources[axis] + insetOfFaces(axis), insetOfFaces(axis));
    result[axis] += entering * (scene.initialVelocity[axis] - result[axis]);
  }
  return result;
}

#endif
