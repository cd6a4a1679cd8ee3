// The soot that the velocity is about to move through the open faces: all that lies within a step of
// them.
// permute: storage +flow
#version 460
#include "lib/carried.glsl"
#include "lib/outflow.glsl"

float sootLeaving(ivec3 cell, int face) {
  ivec3 outwards = (2 * (face & 1) - 1) * unitAlong(face >> 1);
  float depth = dot(shiftAt(cell), vec3(outwards));
  float soot = 0.0;
  for (; depth > 0.0 && inside(cell, grid.size); depth -= 1.0, cell -= outwards) {
    soot += min(depth, 1.0) * fetchStored(SOURCE, scalars, cell, grid.size).w;
    if (depth <= 1.0) return soot;
  }
  return soot + depth * scene.initialScalars.w;
}

void main() {
  countOutflow(0, 6);
}
