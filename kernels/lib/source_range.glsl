// The range of the eight values that a trace is interpolated from, for MacCormack's limiter.
#ifndef SOURCE_RANGE_GLSL
#define SOURCE_RANGE_GLSL
#include "lib/field.glsl"

const int PATH_MINMAX_SAMPLERS = 0;

struct Range {
  vec4 low;
  vec4 high;
};

// `texel` is 1 / size.
Range rangeFrom(vec3 first, ivec3 size, vec3 texel, sampler3D field, sampler3D lowest, sampler3D highest) {
  if (MINMAX_SAMPLERS && PATH == PATH_MINMAX_SAMPLERS) {
    // At the corner that the cells share, none has the weight 0 that would leave it out.
    vec3 corner = (first + 1.0) * texel;
    return Range(textureLod(lowest, corner, 0.0), textureLod(highest, corner, 0.0));
  }
  ivec3 cell = ivec3(clamp(first, -4096.0, 4096.0));
  vec4 value = fetchClamped(field, cell, size);
  Range range = Range(value, value);
  [[unroll]] for (int corner = 1; corner < 8; ++corner) {
    value = fetchClamped(field, cell + cornerOffset(corner), size);
    range = Range(min(range.low, value), max(range.high, value));
  }
  return range;
}

#endif
