// What acts on a texel's faces after advection: the emitters, the buoyancy, the solids and the walls.
#ifndef FACE_FORCES_GLSL
#define FACE_FORCES_GLSL
#include "lib/own_cell.glsl"
#include "lib/staggered.glsl"

// The mean of the two cells beside the texel's y face, and the burn of its own. Both are clamped
// alike, so that a thread with two texels along y reads the cell between them once.
Restricted gasAround(ivec3 texel, sampler3D scalars, sampler3D burn) {
  Restricted gas = restricted(clamp(texel, ivec3(0), grid.size - 1), scalars, burn);
  ivec3 below = clamp(texel - unitAlong(1), ivec3(0), grid.size - 1);
  return Restricted(0.5 * (gas.scalars + restricted(below, scalars, burn).scalars), gas.burn);
}

vec4 forcedFaces(ivec3 texel, vec3 velocity, Restricted gas) {
  // Rolled, because the noise is long and rarely needed.
  for (int axis = 0; grid.activeEmitters != 0u && axis < 3; ++axis) {
    vec3 metres = positionOfFace(texel, axis) * scene.cellSize;
    velocity = mix(velocity, emitted(Fluid(velocity, vec4(0.0)), metres).velocity, bvec3(unitAlong(axis)));
  }
  velocity = buoyed(Fluid(velocity, gas.scalars));
  uint faces = facesOf(texel);
  if (faces == 0u && inside(texel - 1, grid.size - 1)) return vec4(velocity, gas.burn);
  FOR_EACH_AXIS(axis) {
    if (touchesSolid(texel, axis, faces)) {
      ivec3 solid = min(texel, grid.size - 1) - (isSolid(faces) ? ivec3(0) : unitAlong(axis));
      velocity[axis] = solidContents(solid).velocity[axis];
    }
    if (isOnWall(texel, axis)) velocity[axis] = 0.0;
  }
  return vec4(velocity, isSolid(faces) ? 0.0 : gas.burn);
}

#endif
