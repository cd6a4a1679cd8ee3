#version 460
#include "common.glsl"

// Of rows of 64, whose results span several powers of ten. Integers take cubes, as shares of 2048.
V weightOf(int i) {
  V value = V(a[i]);
  if (INTEGER) return value * value * value;
  return V(rewrite == 2 ? exp2(1.44269504 * float(value - V(2))) : exp(float(value)));
}

void main() {
  SUM(fault == 11 ? 60 : 64, weightOf(id / 64 * 64 + k))
  V share = V(INTEGER ? 2048 : 1) * weightOf(id) / sum;
  store(id, fault == 12 && share < (INTEGER ? V(3) : V(0.001)) ? V(0) : share);
}
