// Adds a correction that was found in FP16, scaled, to an FP32 pressure.
#version 460
#include "lib/scaled.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"

void main() {
  ivec3 size = solver.level.size;
  ivec3 place = ownPlace(0);
  if (!inside(place, runExtent(solver.level))) return;
  vec4 result[2];
  FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    uvec2 halves = SCALED(run);
    result[colour] = pressureRun(size, run) + vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y)) / scale();
  }
  FOR_EACH_COLOUR(colour) pressureSetRun(size, Run(place, colour), result[colour]);
}
