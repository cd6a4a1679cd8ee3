// Curl, confinement and divergence of a staggered velocity, in one pass over memory.
// permute: field pressure layout
#version 460
#include "lib/staggered.glsl"
#define STAGGERED 1
#include "lib/confine_march.glsl"

void finish(Confined cell) {
  Faces faces;
  faces.lower = cell.stored;
  faces.upper = 2.0 * cell.unconfined - faces.lower.xyz;
  uint closed = cell.walls | cell.faces;
  vec3 lower = cell.own.xyz + cell.before;
  vec3 upper = cell.own.xyz + cell.after;
  if (closed != 0u) FOR_EACH_AXIS(axis) {
    if (blocks(closed, 2 * axis)) lower[axis] = 0.0;
    if (blocks(closed, 2 * axis + 1)) upper[axis] = 0.0;
  }
  faces.lower.xyz += 0.5 * lower;
  faces.upper += 0.5 * upper;
  imageStore(newVelocity, cell.at, storable(faces.lower, cell.at));
  rhsSetCell(grid.size, cell.at, isSolid(cell.faces) ? 0.0 : pressureSource(faces));

  // The last cell of an axis also fills the texels past it.
  if (inside(cell.at + 1, grid.size)) return;
  ivec3 isLast = ivec3(equal(cell.at + 1, grid.size));
  int lasts = isLast.x | isLast.y << 1 | isLast.z << 2;
  for (int corner = lasts; corner != 0; corner = corner - 1 & lasts) {
    ivec3 texel = cell.at + cornerOffset(corner);
    imageStore(newVelocity, texel, storable(texelFrom(faces, texel), texel));
  }
}
