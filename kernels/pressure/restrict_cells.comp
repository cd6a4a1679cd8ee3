// Restricts a stored residual, a thread a coarse cell, and clears the coarse correction.
// permute: pressure layout
#version 460
#define WITH_RESTRICTION
#include "lib/transfer.glsl"

#define ARRAY residual
#define ARRAY_BINDING 2
#include "lib/array.glsl"
#define ARRAY coarseRhs
#define ARRAY_BINDING 3
#define ARRAY_WRITTEN
#include "lib/array.glsl"
#define ARRAY correction
#define ARRAY_BINDING 4
#define ARRAY_WRITTEN
#include "lib/array.glsl"

float fineResidual(Level fine, ivec3 cell) {
  return residualCell(fine.size, cell);
}

void main() {
  Level coarse = coarser(solver.level);
  ivec3 cell = ownPlace(0);
  if (!inside(cell, coarse.size)) return;
  coarseRhsSetCell(coarse.size, cell, restricted(solver.level, coarse, cell));
  correctionSetCell(coarse.size, cell, 0.0);
}
