// For a kernel that counts the soot that leaves the grid in the second of the sums, and that which
// enters in the third.
#ifndef OUTFLOW_GLSL
#define OUTFLOW_GLSL
#define PARTIALS_BINDING 5
#include "lib/reduce.glsl"
#include "lib/step.glsl"

// The kernel defines this, for a cell on that face of the grid.
float sootLeaving(ivec3 cell, int face);

void countOutflow(int firstFace, int endFace) {
  vec4 sums = vec4(0.0);
  for (int face = firstFace; face < endFace; ++face) {
    if (isWall(face)) continue;
    ivec3 across = unitAlong(face >> 1) * (grid.size - 1);
    FOR_EACH_STRIDED(at, (grid.size - across)) {
      float leaving = sootLeaving(at + (face & 1) * across, face);
      sums.yz += max(vec2(leaving, -leaving), 0.0);
    }
  }
  addToPartial(sums);
}

#endif
