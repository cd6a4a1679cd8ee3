#version 460
#define INPUT Table
#include "common.glsl"

void main() {
  target.values[i] = gain * source.first.values[i];
}
