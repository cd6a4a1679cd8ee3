// Gives every cell of every level the mean of a dense velocity and pressure within it. Those have RATIO
// cells along one of level 0.
// permute: field
#version 460
#define IN_LEVELS 1
#include "lib/step.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D pressure;
layout(binding = 4, VECTOR_FORMAT) restrict writeonly uniform image3D target;

void main() {
  if (!enterCells() || !inside(ownCell(0), grid.size)) return;
  int side = RATIO << ownLevel;
  vec4 sum = vec4(0.0);
  for (int row = 0; row < side * side; ++row) {
    vec4 ofRow = vec4(0.0);
    for (int x = 0; x < side; ++x) {
      ivec3 part = ownCell(0) * side + ivec3(x, row % side, row / side);
      // The pressure is in units of its cell's size.
      ofRow += vec4(fetchClamped(velocity, part, textureSize(velocity, 0)).xyz,
                    fetchClamped(pressure, part, textureSize(pressure, 0)).x / RATIO);
    }
    sum += ofRow;
  }
  imageStore(target, storedAt(ownCell(0)), storable(sum / float(side * side * side)));
}
