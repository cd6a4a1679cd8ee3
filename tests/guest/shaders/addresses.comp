#version 460
#define INPUT Floats
#include "common.glsl"

void main() {
  target.values[i] = gain * source.values[i];
}
