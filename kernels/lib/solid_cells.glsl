#ifndef SOLID_CELLS_GLSL
#define SOLID_CELLS_GLSL
#include "lib/step.glsl"
#include "lib/obstacles.glsl"

vec4 cleanAir() {
  return vec4(0.0, scene.initialScalars.y, 0.0, 0.0);
}

// A solid cell moves with its obstacle, and holds air that is clean and cold.
Fluid solidContents(ivec3 cell) {
  int obstacle = max(obstacleAt(metresOf(cell), grid.time), 0);
  return Fluid(scene.obstacles[obstacle].velocity.xyz, cleanAir());
}

#endif
