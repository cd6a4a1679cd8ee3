#version 460
#include "common.glsl"

layout(binding = 0) readonly buffer X { float values[]; } x[3];
layout(binding = 1) writeonly buffer Y { float y[]; };

void main() {
  y[i] = x[0].values[i] + gain * x[1].values[i] - x[2].values[i];
}
