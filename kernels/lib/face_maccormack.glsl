// MacCormack's second half for a staggered velocity, with the limiter of lib/maccormack.glsl.
#ifndef FACE_MACCORMACK_GLSL
#define FACE_MACCORMACK_GLSL
#include "lib/face_advection.glsl"
#include "lib/source_range.glsl"

layout(binding = 4) uniform sampler3D predictedFaces;
layout(binding = 5) uniform sampler3D lowestFaces;
layout(binding = 6) uniform sampler3D highestFaces;

Range rangeOfFaces(vec3 first) {
  return rangeFrom(first, grid.size + 1, faceTexel(), faceVelocity, lowestFaces, highestFaces);
}

vec3 limited(vec3 predicted, vec3 corrected, Range range) {
  return mix(predicted, corrected, equal(clamp(corrected, range.low.xyz, range.high.xyz), corrected));
}

vec3 correctedOnOneTrace(ivec3 texel, vec3 own, vec3 predicted) {
  vec3 shift = own * grid.cellsPerSpeed;
  vec3 corrected = predicted + 0.5 * (own - filteredFaces(predictedFaces, vec3(texel) + shift));
#if FIELD_HALF
  // A correction below the rounding of the speed is not worth the limiter's samples.
  if (length(corrected - predicted) <= length(predicted) / 2048.0) return predicted;
#endif
  return limited(predicted, corrected, rangeOfFaces(vec3(texel) + floor(-shift)));
}

vec3 correctedOnThreeTraces(ivec3 texel, vec3 own, vec3 predicted) {
  Traces traces = tracesAt(texel, own);
  mat3 targets = traces.starts + traces.shifts;
  vec3 corrected;
  mat3 firsts;
  FOR_EACH_AXIS(axis) {
    corrected[axis] = predicted[axis] + 0.5 * (own[axis] - filteredFaces(predictedFaces, targets[axis])[axis]);
    firsts[axis] = traces.starts[axis] + floor(-traces.shifts[axis]);
  }
  // The three traces mostly end among the same eight texels.
  Range range = rangeOfFaces(firsts[0]);
  [[unroll]] for (int axis = 1; axis < 3; ++axis) {
    if (firsts[axis] == firsts[0]) continue;
    Range other = rangeOfFaces(firsts[axis]);
    range.low[axis] = other.low[axis];
    range.high[axis] = other.high[axis];
  }
  if (traces.mayLeaveGrid) FOR_EACH_AXIS(axis) {
    vec3 position = traces.starts[axis] + insetOfFaces(axis);
    if (crossesOpenFace(position - traces.shifts[axis]) || crossesOpenFace(position + traces.shifts[axis]))
      corrected[axis] = predicted[axis];
  }
  return limited(predicted, corrected, range);
}

vec3 correctedFaces(ivec3 texel) {
  texel = min(texel, grid.size);
  vec3 own = texelFetch(faceVelocity, texel, 0).xyz;
  vec4 predicted = texelFetch(predictedFaces, texel, 0);
  return predicted.w > 0.5 ? correctedOnOneTrace(texel, own, predicted.xyz)
                           : correctedOnThreeTraces(texel, own, predicted.xyz);
}

#endif
