#ifndef VORTICITY_GLSL
#define VORTICITY_GLSL
#include "lib/step.glsl"

// From the velocity's differences across a cell along each axis. In m/s: vorticity times cell size.
vec3 curlOf(vec3 acrossX, vec3 acrossY, vec3 acrossZ) {
  return 0.5 * vec3(acrossY.z - acrossZ.y, acrossZ.x - acrossX.z, acrossX.y - acrossY.x);
}

// The velocity that confinement adds in a step. `rise` is the difference of |curl| across the cell.
// On every level it is as strong as for the cells of level 0.
vec3 confinement(vec3 curl, float magnitude, vec3 rise) {
  // Where |curl| is level, `rise` is rounding noise and has no direction.
  float scale = scene.vorticity * scene.dt / levelWidth() / (length(rise) + 1e-4 * magnitude + 1e-12);
  return scale * cross(rise, curl);
}

#endif
