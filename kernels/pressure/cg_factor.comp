// Turns the products into the factor of the next cg_update, without a trip to the host.
#version 460
#include "lib/reduce.glsl"

layout(push_constant) uniform FactorBlock {
  int partialCount;
  int stepLength;  // 1 for alpha, 0 for beta
};

layout(binding = 1) restrict buffer StateBlock {
  float factor;
  float lastProduct;  // 0 before the first iteration
};

void main() {
  vec4 products = sumOfPartials(partialCount).sums;
  if (gl_LocalInvocationIndex != 0u) return;
  float divisor = stepLength == 1 ? products.y : lastProduct;
  factor = abs(divisor) > 1e-30 ? products.x / divisor : 0.0;
  if (stepLength == 0) lastProduct = products.x;
}
