#version 460
#include "common.glsl"

// A Fourier transform of 64 samples of a pure tone. All but two of its results are rounding noise.
void main() {
  int frequency = id % 64;
  SUM(fault == 11 ? 63 : 64, V(a[id / 64 * 64 + k]) * (INTEGER ? V(1 - 2 * (bitCount(frequency & k) % 2)) : V(cos(6.28318531 * float(frequency * k % 64) / 64.0))))
  store(id, sum);
}
