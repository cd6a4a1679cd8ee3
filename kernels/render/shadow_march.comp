// The share of the light that reaches each shadow cell, from evenly spaced samples between the cell
// and the edge of the grid.
// permute: field
#version 460
#include "lib/shadow.glsl"
#include "lib/obstacles.glsl"

void main() {
  ivec3 cell = ownCell(0);
  if (!inside(cell, shadow.size)) return;
  vec3 place = placeOf(cell);
  vec3 point = place * scene.extent;
  if (OBSTACLES && (obstacleAt(point, shadow.time) >= 0 ||
                    firstHit(nudged(point), scene.toLight, shadow.time).obstacle >= 0)) {
    store(cell, 0.0);
    return;
  }
  float stepLength = boxSpan(vec3(0.0), scene.extent, point, scene.toLight).y / float(shadow.steps);
  vec3 stride = stepLength * scene.toLight / scene.extent;
  float soot = 0.0;
  for (int i = 0; i < shadow.steps; ++i) soot += filtered(source, place + (float(i) + 0.5) * stride).x;
  store(cell, exp(-(scene.absorption + scene.scattering) * soot * stepLength));
}
