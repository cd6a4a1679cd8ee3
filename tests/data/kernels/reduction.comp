#version 460
#include "common.glsl"

// The sums of rows of 96 values of either sign.
void main() {
  SUM(fault == 11 ? 95 : 96, V(a[id * 96 + k]))
  store(id, fault == 12 && id == at ? sum + V(a[id * 96]) : sum);
}
