// The emitters, the buoyancy and the solids. It also brings the burnt fuel into the velocity's
// spare channel.
// permute: field storage +levels
#version 460
#include "lib/own_cell.glsl"

layout(binding = 2) uniform sampler3D velocity;
layout(binding = 3) uniform sampler3D scalars;
layout(binding = 4) uniform sampler3D burnImage;
layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newVelocity;

void main() {
  if (!enterCells()) return;
  vec3 values[CELLS];
  Restricted gas[CELLS];
  FOR_EACH_OWN(i) values[i] = fetchOwn(velocity, ownCell(i)).xyz;
  FOR_EACH_OWN(i) gas[i] = restricted(ownCell(i), scalars, burnImage);
  FOR_EACH_OWN(i) STORE(newVelocity, ownCell(i), forcedVelocity(ownCell(i), values[i], gas[i]));
}
