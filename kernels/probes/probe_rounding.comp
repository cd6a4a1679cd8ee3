// Stores a value between two FP16 numbers as the device sees fit.
// permute: layout
#version 460
#define PRESSURE_HALF PRESSURE_PACKED
#include "lib/kernel.glsl"

layout(push_constant) uniform ProbeBlock {
  ProbeParams probe;
};

#if PRESSURE_PACKED
layout(binding = 0) restrict writeonly buffer TargetBlock {
  f16vec4 target;
};
#else
layout(binding = 0, rgba16f) restrict writeonly uniform image3D target;
#endif

void main() {
  // 1 + 0.9 and 1 + 0.1 steps, of both signs. The step is a parameter, or the compiler would round.
  vec4 values = vec4(1.0, 1.0, -1.0, -1.0) * (1.0 + vec4(0.9, 0.1, 0.9, 0.1) * probe.value);
#if PRESSURE_PACKED
  target = f16vec4(values);
#else
  imageStore(target, ivec3(0), values);
#endif
}
