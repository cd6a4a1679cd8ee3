#version 460
#include "common.glsl"

// Appends the index and a value of each sample that is above a third of the range.
layout(binding = 3) buffer Count { uint count; };

void main() {
  int i = rewrite == 1 ? 2047 - id : rewrite == 2 ? id * 37 % 2048 : id;
  V value = V(a[i]);
  if (i != at && value < (INTEGER ? V(33) : V(0.3333)) || fault == 11 && i == at) return;
  int partner = fault == 12 ? (i + 1) % 2048 : i;
  V result = rewrite == 0 || INTEGER ? V(b[partner]) / V(3) + V(1) : (V(b[partner]) + V(3)) / V(3);
  uint slot = atomicAdd(count, 1u);
  y[2 * slot] = T(V(i));
  y[2 * slot + 1] = T(spoiled(i, result));
}
