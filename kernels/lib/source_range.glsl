// The range of the eight values that a trace is interpolated from, for MacCormack's limiter.
#ifndef SOURCE_RANGE_GLSL
#define SOURCE_RANGE_GLSL
#include "lib/flow_block.glsl"

const int PATH_MINMAX_SAMPLERS = 0;

struct Range {
  vec4 low;
  vec4 high;
};

#if IN_LEVELS
// Where the kernel's own level lacks the first cell, the range is that of a coarser one.
Range rangeFrom(vec3 first, ivec3 size, vec3 texel, sampler3D field, sampler3D lowest, sampler3D highest) {
  ivec3 cell = ivec3(clamp(first, -4096.0, 4096.0));
  Leaf leaf = leafOf(SOURCE, ownLevel, clamp(cell, ivec3(0), size - 1));
  ivec3 span = ivec3(greaterThanEqual(cell, ivec3(0))) & ivec3(lessThan(leaf.cell + 1, sizeOfLevel(leaf.level)));
  // A sampler would take in the next texel along an axis that has only one.
  if (MINMAX_SAMPLERS && PATH == PATH_MINMAX_SAMPLERS && span == ivec3(1)) {
    vec3 corner = placeInSlot(field, leaf.slot, vec3(leaf.cell & FLOW_CELLS - 1) + 0.5);
    return Range(textureLod(lowest, corner, 0.0), textureLod(highest, corner, 0.0));
  }
  ivec3 stored = flowTexelOf(leaf.slot, leaf.cell);
  vec4 value = texelFetch(field, stored, 0);
  Range range = Range(value, value);
  [[unroll]] for (int corner = 1; corner < 8; ++corner) {
    value = texelFetch(field, stored + span * cornerOffset(corner), 0);
    range = Range(min(range.low, value), max(range.high, value));
  }
  return range;
}
#else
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

#endif
