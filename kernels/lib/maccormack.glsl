// MacCormack's second half. The first is a semi-Lagrangian step into the predicted fields.
#ifndef MACCORMACK_GLSL
#define MACCORMACK_GLSL
#include "lib/advection.glsl"
#include "lib/source_range.glsl"

layout(binding = 4) uniform sampler3D predictedVelocity;
layout(binding = 5) uniform sampler3D predictedScalars;
layout(binding = 6) uniform sampler3D lowestVelocity;
layout(binding = 7) uniform sampler3D highestVelocity;
layout(binding = 8) uniform sampler3D lowestScalars;
layout(binding = 9) uniform sampler3D highestScalars;

// Keeps the predicted value where the corrected one leaves the range of the eight source cells.
// Clamping to that range instead would create matter.
vec4 limited(vec4 corrected, vec4 predicted, vec3 firstSource, sampler3D field, sampler3D lowest,
             sampler3D highest) {
  if (corrected == predicted) return predicted;
  Range range = rangeFrom(firstSource, grid.size, grid.texel, field, lowest, highest);
  return mix(predicted, corrected, equal(clamp(corrected, range.low, range.high), corrected));
}

Fluid macCormack(ivec3 cell) {
  vec3 ownVelocity = velocityOf(cell);
  vec4 ownScalars = fetch(scalars, cell);
  Fluid predicted = Fluid(fetchOwn(predictedVelocity, cell).xyz, fetch(predictedScalars, cell));
  vec3 shift = ownVelocity * grid.cellsPerSpeed;
  vec3 source = vec3(cell) + 0.5 - shift;
  vec3 target = vec3(cell) + 0.5 + shift;
  vec3 returnedVelocity = filteredFlow(OWN, predictedVelocity, target);
  vec4 returnedScalars = filtered(predictedScalars, target * grid.texel);

  float share = crossesOpenFace(source) || crossesOpenFace(target) ? 0.0 : 0.5;
  Fluid corrected = Fluid(predicted.velocity + share * (ownVelocity - returnedVelocity),
                          predicted.scalars + share * (ownScalars - returnedScalars));
  vec3 firstSource = vec3(cell) + floor(-shift);
  return Fluid(limited(vec4(corrected.velocity, 0.0), vec4(predicted.velocity, 0.0), firstSource,
                       velocity, lowestVelocity, highestVelocity).xyz,
               limited(corrected.scalars, predicted.scalars, firstSource, scalars, lowestScalars,
                       highestScalars));
}

#endif
