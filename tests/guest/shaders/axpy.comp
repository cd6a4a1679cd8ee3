#version 460
#include "common.glsl"

layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  if (i >= count) return;
  float sum = y[i];
  for (uint turn = 0; turn < ROUNDS; ++turn) sum = sin(sum) * 0.999 + 0.001 * x[i];
  y[i] = gain * x[i] + sum + 0.9 * y[i];
}
