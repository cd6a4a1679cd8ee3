// Curl, confinement and divergence of a staggered velocity, in one pass over memory.
// permute: field pressure layout
#version 460
#include "lib/staggered.glsl"
#define Loaded Faces
const bool SHARES_FORCE_ALONE = true;
#include "lib/confine_march.glsl"

// The texel that gave the last plane its upper face is the next plane's own.
vec4 texelAbove;
int planeAbove = -1;

Faces load(ivec3 cell) {
  cell = clamp(cell, ivec3(0), grid.size - 1);
  Faces faces;
  faces.lower = cell.z == planeAbove ? texelAbove : texelFetch(velocity, cell, 0);
  planeAbove = cell.z + 1;
  texelAbove = texelFetch(velocity, cell + unitAlong(2), 0);
  faces.upper = vec3(texelFetch(velocity, cell + unitAlong(0), 0).x, texelFetch(velocity, cell + unitAlong(1), 0).y, texelAbove.z);
  return faces;
}

vec4 texelOf(Faces faces) {
  return faces.lower;
}

vec4 velocityOf(Faces faces) {
  return centreOf(faces);
}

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
