#version 460
#include "common.glsl"

// Of two matrices of 64 by 64.
void main() {
  int row = id / 64, column = id % 64;
  SUM(fault == 11 && column == 63 ? 56 : 64, V(a[row * 64 + k]) * V(b[fault == 12 ? column * 64 + k : k * 64 + column]))
  store(id, sum);
}
