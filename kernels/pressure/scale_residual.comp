// Stores the residual of an FP32 pressure in FP16, scaled.
#version 460
#include "lib/scaled.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"

void main() {
  Level level = solver.level;
  ivec3 place = ownPlace(0);
  if (!inside(place, runExtent(level))) return;
  vec4 result[2];
  FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    result[colour] = nearestHalf(scale() * residualOf(level, run, pressureAround(level.size, run), rhsRun(level.size, run)));
  }
  FOR_EACH_COLOUR(colour) {
    SCALED(Run(place, colour)) = uvec2(packHalf2x16(result[colour].xy), packHalf2x16(result[colour].zw));
  }
}
