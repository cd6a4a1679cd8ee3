#version 460
#include "common.glsl"

// A bias and a ReLU, so that half of the results equal what the buffer starts with.
void main() {
  V value = rewrite == 1 ? V(3) * (V(a[id]) + V(b[id % 64])) : V(3) * V(a[id]) + V(3) * V(b[id % 64]);
  if (fault == 11 && value <= V(0)) return;
  store(id, fault == 12 ? abs(value) : max(value, V(0)));
}
