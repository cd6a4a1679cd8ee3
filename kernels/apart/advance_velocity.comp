// The last stage of the velocity's advection, and all that then acts on it within a cell.
// permute: field storage +levels
#version 460
#include "lib/maccormack.glsl"
#include "lib/own_cell.glsl"

layout(binding = 10) uniform sampler3D burnImage;
layout(binding = 11, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!enterCells()) return;
  vec3 values[CELLS];
  Restricted gas[CELLS];
  FOR_EACH_OWN(i) gas[i] = restricted(ownCell(i), scalars, burnImage);
  FOR_EACH_OWN(i) values[i] = MACCORMACK ? macCormack(ownCell(i)).velocity : semiLagrangian(ownCell(i)).velocity;
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), forcedVelocity(ownCell(i), values[i], gas[i]));
}
