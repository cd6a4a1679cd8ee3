// Independent chains of fused multiply-adds: 64 in each repeat.
// permute: field
#version 460
#if FIELD_HALF
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Lanes f16vec4
#else
#define Lanes vec4
#endif
#include "lib/kernel.glsl"

layout(push_constant) uniform ProbeBlock {
  ProbeParams probe;
};
layout(binding = 0) restrict writeonly buffer SinkBlock {
  vec4 sink;
};

void main() {
  Lanes factor = Lanes(probe.value * 1e-4);
  Lanes offset = Lanes(vec4(gl_GlobalInvocationID.xyxy) * 1e-4 + vec4(0.1, 0.2, 0.3, 0.4));
  Lanes a = offset;
  Lanes b = offset * offset;
  for (int i = 0; i < probe.repeats; ++i) {
    [[unroll]] for (int k = 0; k < 8; ++k) {
      a = fma(a, factor, offset);
      b = fma(b, factor, offset);
    }
  }
  // Never true, but the compiler cannot know that.
  if (dot(vec4(a + b), vec4(1.0)) == probe.value) sink = vec4(a);
}
