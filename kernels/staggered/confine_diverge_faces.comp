// Curl, confinement and divergence of a staggered velocity, in one pass over memory.
// permute: field pressure layout
#version 460
#include "lib/staggered.glsl"
#define Loaded Faces
const bool SHARES_FORCE_ALONE = true;
#include "lib/confine_march.glsl"

Faces load(ivec3 cell) {
  return facesAround(velocity, cell);
}

vec4 velocityOf(Faces faces) {
  return centreOf(faces);
}

void finish(Confined cell) {
  Faces faces;
  faces.lower = texelFetch(velocity, cell.at, 0);
  faces.upper = 2.0 * cell.unconfined - faces.lower.xyz;
  uint closed = cell.walls | cell.faces;
  FOR_EACH_AXIS(axis) {
    if (!blocks(closed, 2 * axis)) faces.lower[axis] += 0.5 * (cell.own[axis] + cell.before[axis]);
    if (!blocks(closed, 2 * axis + 1)) faces.upper[axis] += 0.5 * (cell.own[axis] + cell.after[axis]);
  }
  imageStore(newVelocity, cell.at, storable(faces.lower, cell.at));
  rhsSetCell(grid.size, cell.at, isSolid(cell.faces) ? 0.0 : pressureSource(faces));

  // The last cell of an axis also fills the texels past it.
  ivec3 isLast = ivec3(equal(cell.at + 1, grid.size));
  int lasts = isLast.x | isLast.y << 1 | isLast.z << 2;
  for (int corner = lasts; corner != 0; corner = corner - 1 & lasts) {
    ivec3 texel = cell.at + cornerOffset(corner);
    imageStore(newVelocity, texel, storable(texelFrom(faces, texel), texel));
  }
}
