// Gives the cells of every level a dense velocity and pressure, which have RATIO cells along one of level
// 0. Each gets the mean around its centre, of FILL_WINDOW cells along each axis at most: the dense fields
// may lie in the host's memory, where reading all of them for each level would take minutes.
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
  int window = min(side, FILL_WINDOW);
  vec4 sum = vec4(0.0);
  for (int i = 0; i < window * window * window; ++i) {
    ivec3 part = ownCell(0) * side + (side - window) / 2 + placeIn(ivec3(window), i);
    // The pressure is in units of its cell's size.
    sum += vec4(fetchClamped(velocity, part, textureSize(velocity, 0)).xyz,
                fetchClamped(pressure, part, textureSize(pressure, 0)).x / RATIO);
  }
  imageStore(target, storedAt(ownCell(0)), storable(sum / float(window * window * window)));
}
