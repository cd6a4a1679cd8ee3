// For each channel, the sums of squares of field - reference and of the reference. The field may
// have a grid that is RATIO times as coarse. With ADAPTIVE it is the velocity.
// permute: storage +flow
#version 460
#define ANY_ATLAS
#include "lib/levels.glsl"
#include "lib/reduce.glsl"
#include "lib/storage.glsl"

layout(push_constant) uniform SizeBlock {
  ivec3 size;  // of the reference
};
layout(binding = 1) uniform sampler3D field;
layout(binding = 2) uniform sampler3D reference;

void main() {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(cell, size) {
#if ADAPTIVE
    vec4 expected = BOTH_IN_BLOCKS ? fetchInLevels(OWN, reference, 0, cell) : texelFetch(reference, cell, 0);
    vec4 actual = RATIO == 1 ? fetchInLevels(SOURCE, field, 0, cell)
                             : filteredInLevels(SOURCE, field, 0, (vec3(cell) + 0.5) / RATIO);
#else
    vec4 expected = texelFetch(reference, BOTH_IN_BLOCKS ? texelOf(OWN, cell) : cell, 0);
    vec4 actual = RATIO == 1 ? texelFetch(field, texelOf(SOURCE, cell), 0)
                             : filtered(field, (vec3(cell) + 0.5) / vec3(RATIO * textureSize(field, 0)));
#endif
    vec4 difference = actual - expected;
    total.sums += difference * difference;
    total.more += expected * expected;
  }
  writePartial(total, false);
}
