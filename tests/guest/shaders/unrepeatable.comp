#version 460
#define INPUT Floats
#include "common.glsl"

void main() {
  target.values[i] = float(uvec2(source).x >> 8 & 0xFFu) + 256.0 * float((uvec2(source).x >> 16) % 251u) + 65536.0 * float(uvec2(source).y % 13u);
}
