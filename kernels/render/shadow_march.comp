// The share of the light that reaches each shadow cell, from evenly spaced samples between the cell
// and the edge of the grid.
// permute: field storage
#version 460
#include "lib/shadow.glsl"
#include "lib/obstacles.glsl"

void main() {
  if (!enterBlock()) return;
  ivec3 cell = storedCell(0);
  if (!inside(cell, shadow.size)) return;
  vec3 place = placeOf(cell);
  vec3 point = place * scene.extent;
  if (isInShade(point, shadow.time)) {
    store(cell, 0.0);
    return;
  }
  float stepLength = boxSpan(vec3(0.0), scene.extent, point, scene.toLight).y / float(shadow.steps);
  vec3 stride = stepLength * scene.toLight / scene.extent;
  float soot = 0.0;
  for (int i = 0; i < shadow.steps; ++i) {
    Stored stored = locate(SOURCE, place + (float(i) + 0.5) * stride);
    if (!stored.isAir) soot += filtered(source, stored.place).x;
  }
  store(cell, exp(-(scene.absorption + scene.scattering) * soot * stepLength));
}
