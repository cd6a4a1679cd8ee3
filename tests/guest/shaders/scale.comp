#version 460
#include "common.glsl"

layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  if (i < count) y[i] = gain * x[i];
}
