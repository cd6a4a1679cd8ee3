// Adds a cycle's correction to the pressure, on all levels.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
#define ARRAY correction
#define ARRAY_BINDING 3
#include "lib/array.glsl"

void main() {
  if (!enterRuns()) return;
  ivec3 size = sizeOfLevel(ownLevel);
  vec4 sums[CELLS][2];
  FOR_EACH_OWN(i) FOR_EACH_COLOUR(colour) {
    Run run = Run(ownPlace(i), colour);
    sums[i][colour] = pressureRun(size, run) + correctionRun(size, run);
  }
  FOR_EACH_OWN(i) FOR_EACH_COLOUR(colour) pressureSetRun(size, Run(ownPlace(i), colour), sums[i][colour]);
}
