// The most soot in and beside each block of a dense grid, so that view rays can jump over clean air. It
// reads the soot at the shadow's resolution, which has RATIO cells of the grid along each of its own.
// permute: field
#version 460
#include "lib/blocks.glsl"

layout(binding = 1) uniform sampler3D soot;
layout(binding = 2, SCALAR_FORMAT) restrict writeonly uniform image3D map;

const int SIDE = SMOKE_MAP_CELLS / RATIO + 2;

shared uint mostBits;

void main() {
  ivec3 first = ivec3(gl_WorkGroupID) * (SMOKE_MAP_CELLS / RATIO) - 1;
  ivec3 size = textureSize(soot, 0);
  float most = 0.0;
  for (int column = int(gl_LocalInvocationIndex); column < SIDE * SIDE; column += GROUP_THREADS) {
    [[unroll]] for (int z = 0; z < SIDE; ++z) {
      most = max(most, fetchClamped(soot, first + ivec3(column % SIDE, column / SIDE, z), size).x);
    }
  }
  if (gl_LocalInvocationIndex == 0u) mostBits = 0u;
  barrier();
  // Floats that are not negative have the order of their bits.
  if (most > 0.0) atomicMax(mostBits, floatBitsToUint(most));
  barrier();
  if (gl_LocalInvocationIndex == 0u) imageStore(map, ivec3(gl_WorkGroupID), vec4(uintBitsToFloat(mostBits)));
}
