#version 460
#include "common.glsl"

layout(binding = 0) volatile buffer Whole { float whole[]; };
layout(binding = 1) volatile buffer Later { float later[]; };

void main() {
  later[i] *= gain;
  memoryBarrierBuffer();
  later[i] += whole[i + 64];
}
