// MacCormack's second half for the scalars of lib/carried.glsl. Their prediction lies in the blocks
// of this step, and they themselves in those of the last.
#ifndef CARRIED_MACCORMACK_GLSL
#define CARRIED_MACCORMACK_GLSL
#include "lib/carried.glsl"
#include "lib/own_block.glsl"

layout(binding = 4) uniform sampler3D predictedScalars;
layout(binding = 5) uniform sampler3D lowestScalars;
layout(binding = 6) uniform sampler3D highestScalars;

// As in lib/maccormack.glsl.
vec4 limitedScalars(vec4 corrected, vec4 predicted, ivec3 firstSource) {
  vec4 low;
  vec4 high;
  if (MINMAX_SAMPLERS) {
    vec3 corner = locate(SOURCE, vec3(firstSource + 1) * grid.texel).place;
    low = textureLod(lowestScalars, corner, 0.0);
    high = textureLod(highestScalars, corner, 0.0);
  } else {
    // The eight cells share a block.
    ivec3 first = clamp(firstSource, ivec3(0), grid.size - 1);
    ivec3 span = clamp(firstSource + 1, ivec3(0), grid.size - 1) - first;
    ivec3 texel = texelOf(SOURCE, first);
    low = high = texelFetch(scalars, texel, 0);
    [[unroll]] for (int corner = 1; corner < 8; ++corner) {
      vec4 value = texelFetch(scalars, texel + span * cornerOffset(corner), 0);
      low = min(low, value);
      high = max(high, value);
    }
  }
  return mix(predicted, corrected, equal(clamp(corrected, low, high), corrected));
}

vec4 correctedScalars(ivec3 cell) {
  vec4 own = fetchStored(SOURCE, scalars, cell, grid.size);
  vec4 predicted = texelFetch(predictedScalars, min(cell, grid.size - 1) + cellToTexel, 0);
  vec3 shift = shiftAt(cell);
  vec3 source = vec3(cell) + 0.5 - shift;
  vec3 target = vec3(cell) + 0.5 + shift;
  vec4 returned = filteredStored(OWN, predictedScalars, target * grid.texel);
  float share = crossesOpenFace(source) || crossesOpenFace(target) ? 0.0 : 0.5;
  return limitedScalars(predicted + share * (own - returned), predicted,
                        cell + ivec3(floor(clamp(-shift, -4096.0, 4096.0))));
}

#endif
