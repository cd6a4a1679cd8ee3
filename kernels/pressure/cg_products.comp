// The products of a vector v that conjugate gradients needs: residual . v and, in mode 1, v . Av.
// permute: pressure layout
#version 460
#include "lib/stencil.glsl"
#include "lib/reduce.glsl"

#define ARRAY vector
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY residual
#define ARRAY_BINDING 3
#include "lib/array.glsl"

void main() {
  Level level = solver.level;
  Partial total = Partial(vec4(0.0), vec4(0.0));
  FOR_EACH_STRIDED(place, runExtent(level)) FOR_EACH_COLOUR(colour) {
    Run run = Run(place, colour);
    Values own = vectorRun(level.size, run);
    total.sums.x += dot(own, residualRun(level.size, run));
    if (solver.mode == 1) {
      total.sums.y += dot(own, balanceOf(level, run, vectorAround(level.size, run)).laplacian);
    }
  }
  writePartial(total, false);
}
