// Chains of multiply-adds: 256 in each repeat.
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
  Lanes a = Lanes(vec4(gl_GlobalInvocationID.xyxy) * 1e-4 + vec4(0.1, 0.2, 0.3, 0.4));
  Lanes b = a * a;
  // Each result feeds the other vector, so that no step can be folded into the next.
  for (int i = 0; i < probe.repeats; ++i) {
    [[unroll]] for (int k = 0; k < 32; ++k) {
      a = b * Lanes(0.25) + a;
      b = a * Lanes(-0.25) + b;
    }
  }
  // Never true when it is timed, but the compiler cannot know that.
  if (dot(vec4(a + b), vec4(1.0)) > probe.value) sink = vec4(a);
}
