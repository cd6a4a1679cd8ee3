// target = other + factor * target in mode 0, and target + factor * other in mode 1.
// permute: pressure layout
#version 460
#include "lib/stencil.glsl"

layout(binding = 0) restrict readonly buffer StateBlock {
  float factor;
};
#define ARRAY target
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
#define ARRAY other
#define ARRAY_BINDING 3
#include "lib/array.glsl"

void main() {
  ivec3 size = solver.level.size;
  ivec3 place = ownPlace(0);
  if (!inside(place, runExtent(solver.level))) return;
  Values result[RUNS_AT_A_PLACE];
  FOR_EACH_COLOUR(colour) {
    Values own = targetRun(size, Run(place, colour));
    Values added = otherRun(size, Run(place, colour));
    // A factor of 0 starts afresh, even from an infinity that an earlier solve left behind.
    result[colour] = solver.mode == 1 ? own + factor * added : factor == 0.0 ? added : added + factor * own;
  }
  FOR_EACH_COLOUR(colour) targetSetRun(size, Run(place, colour), result[colour]);
}
