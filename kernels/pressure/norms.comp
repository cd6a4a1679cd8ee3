// Sums of squares of the residual, the right-hand side and the pressure, and the largest value.
// permute: pressure layout +levels
#version 460
#include "lib/stencil.glsl"
#include "lib/reduce.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"

Partial total = Partial(vec4(0.0), vec4(0.0));

// A cell of a coarser level counts for all the cells of level 0 that it holds.
void addPlace(Level level, ivec3 place) {
  float width = levelWidth();
  FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    Neighbourhood around = pressureAround(level.size, run);
    Values source = withinRow(level.size, run, rhsRun(level.size, run));
    Values residual = residualOf(level, run, around, source);
    total.sums.xyz += vec3(dot(residual, residual) / width, dot(source, source) / width,
                           dot(around.centre, around.centre) * (width * width * width));
    total.more.x = max(total.more.x, largestOf(max(abs(around.centre), abs(source))));
  }
}

void main() {
#if IN_LEVELS
  int groups = int(gl_NumWorkGroups.y * gl_NumWorkGroups.z);
  for (int index = groupIndex(); index < levelRanges[ALL_LEVELS].count; index += groups) {
    takeFlowBlock(index);
    Level level = levelAt(ownLevel);
    for (int i = int(gl_LocalInvocationIndex); i < QUADS_IN_A_BLOCK / 2; i += GROUP_THREADS) {
      ivec3 place = flowBlock.first / ivec3(8, 1, 1) + placeIn(PLACES_IN_A_BLOCK, i);
      if (!inside(place, runExtent(level))) continue;
      if (ownLevel == 0 || flowSlotOf(OWN, ownLevel - 1, place * ivec3(16, 2, 2)) == AIR_SLOT) addPlace(level, place);
    }
  }
#else
  FOR_EACH_STRIDED(place, runExtent(solver.level)) addPlace(solver.level, place);
#endif
  writePartial(total, true);
}
