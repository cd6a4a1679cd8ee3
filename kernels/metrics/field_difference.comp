// For each channel, the sums of squares of field - reference and of the reference.
#version 460
#include "lib/reduce.glsl"

layout(binding = 1) uniform sampler3D field;
layout(binding = 2) uniform sampler3D reference;

void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(cell, textureSize(field, 0)) {
    vec4 expected = texelFetch(reference, cell, 0);
    vec4 difference = texelFetch(field, cell, 0) - expected;
    total.sums += difference * difference;
    total.more += expected * expected;
  }
  writePartial(total, false);
}
