// Copies the last level of an array into a dense array, or with the `colour` 1 back from one.
// permute: pressure
#version 460
#define IN_LEVELS 1
#define PRESSURE_PACKED 1
#include "lib/stencil.glsl"

#define ARRAY levels
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
layout(binding = 3) buffer DenseBlock {
  StoredQuad denseQuads[];
};

void main() {
  if (!enterRuns()) return;
  Level level = levelAt(ownLevel);
  if (!inside(ownPlace(0), runExtent(level))) return;
  FOR_EACH_COLOUR(colour) {
    Run run = Run(ownPlace(0), colour);
    int quad = packedQuad(level.size, run.at, colour);
    if (solver.colour == 0) {
      denseQuads[quad] = StoredQuad(levelsRun(level.size, run));
    } else {
      levelsSetRun(level.size, run, vec4(denseQuads[quad]));
    }
  }
}
