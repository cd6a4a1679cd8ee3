// Curl, confinement and divergence in one pass over memory.
// permute: field pressure layout +levels
#version 460
#define STAGGERED 0
#include "lib/confine_march.glsl"

void finish(Confined cell) {
  imageStore(newVelocity, storedAt(cell.at), storable(cell.own, cell.at));
  rhsSetCell(grid.size, cell.at, pressureSource(cell.walls, cell.faces, cell.own, cell.before, cell.after));
}
