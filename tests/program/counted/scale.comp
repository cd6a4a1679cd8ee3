#version 460
#include "common.glsl"
layout(local_size_x = 256) in;

void main() {
  uint i = gl_GlobalInvocationID.x;
  float value = x[i];
  y[i] = 2 * value + 1;
}
