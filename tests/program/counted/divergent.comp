#version 460
#include "common.glsl"
layout(local_size_x = 256) in;

void main() {
  uint i = gl_GlobalInvocationID.x;
  float a = x[i];
  float v = a;
  for (uint turn = 0; turn < 8 * (i % 32 + 1); ++turn) {
    v = v * a + 0.25;
    v = v * a + 0.5;
    v = v * a + 0.75;
    v = v * a + 1.25;
  }
  y[i] = v;
}
