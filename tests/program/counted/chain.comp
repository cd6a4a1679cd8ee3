#version 460
#include "common.glsl"
layout(local_size_x = 256) in;

void main() {
  uint i = gl_GlobalInvocationID.x;
  float sum = 0;
  uint at = i;
  for (uint turn = 0; turn < 256; ++turn) {
    float value = x[at];
    sum += value;
    at += value < 2 ? SIDE : SIDE / 2;
  }
  y[i] = sum;
}
