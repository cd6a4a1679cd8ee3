#version 460
#include "common.glsl"
layout(local_size_x = 256) in;

void main() {
  uint i = gl_GlobalInvocationID.x;
  float value = x[4 * i];
  y[i] = 2 * value;
}
