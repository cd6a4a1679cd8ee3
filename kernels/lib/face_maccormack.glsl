// MacCormack's second half for a staggered velocity, with the limiter of lib/maccormack.glsl.
#ifndef FACE_MACCORMACK_GLSL
#define FACE_MACCORMACK_GLSL
#include "lib/face_advection.glsl"
#include "lib/source_range.glsl"

layout(binding = 4) uniform sampler3D predictedFaces;
layout(binding = 5) uniform sampler3D lowestFaces;
layout(binding = 6) uniform sampler3D highestFaces;

Range rangeOfFaces(ivec3 first) {
  return rangeFrom(first, grid.size + 1, faceTexel(), faceVelocity, lowestFaces, highestFaces);
}

vec3 correctedFaces(ivec3 texel) {
  vec3 own = fetchFaces(faceVelocity, texel).xyz;
  vec3 predicted = fetchFaces(predictedFaces, texel).xyz;
  mat3 shifts = shiftsAt(texel, own);
  vec3 corrected;
  ivec3 firsts[3];
  FOR_EACH_AXIS(axis) {
    vec3 position = positionOfFace(texel, axis);
    float share = crossesOpenFace(position - shifts[axis]) || crossesOpenFace(position + shifts[axis]) ? 0.0 : 0.5;
    corrected[axis] = predicted[axis] + share * (own[axis] - filteredFace(predictedFaces, texel, axis, shifts[axis]));
    firsts[axis] = faceOf(texel, axis) + ivec3(floor(clamp(-shifts[axis], -4096.0, 4096.0)));
  }
  // The three traces mostly end among the same eight texels.
  Range range = rangeOfFaces(firsts[0]);
  [[unroll]] for (int axis = 1; axis < 3; ++axis) {
    if (firsts[axis] == firsts[0]) continue;
    Range other = rangeOfFaces(firsts[axis]);
    range.low[axis] = other.low[axis];
    range.high[axis] = other.high[axis];
  }
  return mix(predicted, corrected, equal(clamp(corrected, range.low.xyz, range.high.xyz), corrected));
}

#endif
