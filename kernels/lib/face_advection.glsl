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

vec3 filteredFaces(sampler3D field, vec3 index) {
  return filtered(field, (index + 0.5) * faceTexel()).xyz;
}

// Most of the air flows so evenly that its three traces differ by less than a step of the filter.
// One trace then serves them all, which saves most of the samples.
bool shareOneTrace(Traces traces, vec3 shift) {
  vec3 spread = vec3(0.0);
  FOR_EACH_AXIS(axis) spread = max(spread, abs(traces.shifts[axis] - shift));
  return !traces.mayLeaveGrid && all(lessThan(spread, vec3(1.0 / 256.0)));
}

// The fourth channel is 1 if the faces share one trace.
vec4 advectedFaces(ivec3 texel) {
  texel = min(texel, grid.size);
  vec3 own = texelFetch(faceVelocity, texel, 0).xyz;
  Traces traces = tracesAt(texel, own);
  vec3 shift = own * grid.cellsPerSpeed;
  if (shareOneTrace(traces, shift)) return vec4(filteredFaces(faceVelocity, vec3(texel) - shift), 1.0);

  mat3 sources = traces.starts - traces.shifts;
  vec4 result = vec4(0.0);
  FOR_EACH_AXIS(axis) result[axis] = filteredFaces(faceVelocity, sources[axis])[axis];
  if (!traces.mayLeaveGrid) return result;
  FOR_EACH_AXIS(axis) {
    float entering = enteringShare(sources[axis] + insetOfFaces(axis), insetOfFaces(axis));
    result[axis] += entering * (scene.initialVelocity[axis] - result[axis]);
  }
  return result;
}

#endif
