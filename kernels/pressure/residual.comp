// Stores rhs - Ap.
// permute: pressure layout +levels
#version 460
#include "lib/stencil.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"
#define ARRAY residual
#define ARRAY_BINDING 4
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  if (!enterRuns()) return;
  Level level = levelAt(ownLevel);
  ivec3 place = ownPlace(0);
  if (!inside(place, runExtent(level))) return;
  Values result[RUNS_AT_A_PLACE];
  FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    result[colour] = residualOf(level, run, pressureAround(level.size, run), rhsRun(level.size, run));
  }
  FOR_EACH_COLOUR(colour) residualSetRun(level.size, Run(place, colour), result[colour]);
}
