// One Jacobi sweep, from one array into another.
// permute: pressure layout
#version 460
#include "lib/stencil.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"
#define ARRAY next
#define ARRAY_BINDING 4
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  Level level = solver.level;
  ivec3 place = ownPlace(0);
  if (!inside(place, runExtent(level))) return;
  Values result[RUNS_AT_A_PLACE];
  FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    Neighbourhood around = pressureAround(level.size, run);
    Balance balance = balanceOf(level, run, around);
    // The weight stays 1/6 at walls. With more, a checkerboard in a closed box would never decay.
    balance.inverseDiagonal = min(balance.inverseDiagonal, 1.0 / 6.0);
    result[colour] = relaxed(balance, around.centre, rhsRun(level.size, run), 1.0);
  }
  FOR_EACH_COLOUR(colour) nextSetRun(level.size, Run(place, colour), result[colour]);
}
