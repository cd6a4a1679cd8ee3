// Adds the coarse correction, a thread a fine cell.
// permute: pressure layout
#version 460
#define WITH_PROLONGATION
#include "lib/transfer.glsl"

#define ARRAY pressure
#define ARRAY_BINDING 2
#define ARRAY_WRITTEN
#include "lib/array.glsl"
#define ARRAY correction
#define ARRAY_BINDING 3
#include "lib/array.glsl"

float coarseCorrection(Level coarse, ivec3 cell) {
  return correctionCell(coarse.size, cell);
}

void main() {
  Level fine = solver.level;
  ivec3 cell = ownPlace(0);
  if (!inside(cell, fine.size)) return;
  float corrected = pressureCell(fine.size, cell) + prolonged(fine, coarser(fine), cell);
  pressureSetCell(fine.size, cell, corrected);
}
