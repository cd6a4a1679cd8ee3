#version 460
#include "common.glsl"

// Inclusive prefix sums within segments of 128, which cross zero again and again.
void main() {
  int start = fault == 12 && id / 128 == at / 128 && id % 128 >= 64 ? id / 64 * 64 : id / 128 * 128;
  SUM(id - start + (fault == 11 ? 0 : 1), V(a[start + k]))
  store(id, sum);
}
