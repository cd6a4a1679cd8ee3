// A Gaussian blur along one axis, cut off at three standard deviations. A thread makes CELLS_X
// neighbours along that axis, and fetches each value once for all of them.
// permute: field storage
#version 460
#include "lib/shadow.glsl"

void main() {
  if (!enterBlock()) return;
  ivec3 first = firstStoredCell(1 + (CELLS_X - 1) * shadow.axis);
  if (!inside(first, shadow.size)) return;
  int radius = shadow.steps;
  float falloff = -0.5 / (shadow.sigma * shadow.sigma);

  float sums[CELLS_X];
  float weights[CELLS_X];  // of the fetched value, for each output
  [[unroll]] for (int i = 0; i < CELLS_X; ++i) sums[i] = weights[i] = 0.0;
  float total = 0.0;
  // Summing differences keeps a uniform shadow exactly uniform.
  float pivot = texelFetch(source, first + cellToTexel, 0).x;
  for (int block = -radius; block < radius + CELLS_X; block += CELLS_X) {
    // Unrolled by the length of the ring of weights, so that it stays in registers.
    [[unroll]] for (int k = 0; k < CELLS_X; ++k) {
      int offset = block + k;
      float value = fetchStored(SOURCE, source, first + offset * shadow.axis, shadow.size).x - pivot;
      weights[k] = offset <= radius ? exp(falloff * float(offset * offset)) : 0.0;
      total += weights[k];
      [[unroll]] for (int i = 0; i < CELLS_X; ++i) sums[i] += weights[(k - i + CELLS_X) % CELLS_X] * value;
    }
  }
  [[unroll]] for (int i = 0; i < CELLS_X; ++i) store(first + i * shadow.axis, pivot + sums[i] / total);
}
