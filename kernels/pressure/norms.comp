// Sums of squares of the residual, the right-hand side and the pressure, and the largest value.
// permute: pressure layout
#version 460
#include "lib/stencil.glsl"
#include "lib/reduce.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY rhs
#define ARRAY_BINDING 3
#include "lib/array.glsl"

void main() {
  Level level = solver.level;
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(place, runExtent(level)) FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    Neighbourhood around = pressureAround(level.size, run);
    Values source = rhsRun(level.size, run);
    Values residual = residualOf(level, run, around, source);
    total.sums.xyz += vec3(dot(residual, residual), dot(source, source), dot(around.centre, around.centre));
    total.more.x = max(total.more.x, largestOf(max(abs(around.centre), abs(source))));
  }
  writePartial(total, true);
}
