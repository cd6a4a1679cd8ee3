// Marks the cells whose centres lie in an obstacle: a bit a cell, 32 along x for each thread.
#version 460
#include "lib/step.glsl"
#include "lib/obstacles.glsl"

layout(binding = 2) restrict writeonly buffer SolidBlock {
  uint solidWords[];
};

void main() {
  ivec3 first = ownCell(0) * ivec3(32, 1, 1);
  if (!inside(first, grid.size)) return;
  uint word = 0u;
  for (int i = 0; i < scene.obstacleCount; ++i) {
    ObstacleParams obstacle = scene.obstacles[i];
    if (!isNear(obstacle, metresOf(first), metresOf(first + ivec3(31, 0, 0)), grid.time)) continue;
    for (int bit = 0; bit < min(32, grid.size.x - first.x); ++bit) {
      word |= uint(holds(obstacle, metresOf(first + ivec3(bit, 0, 0)), grid.time)) << bit;
    }
  }
  solidWords[(first.z * grid.size.y + first.y) * ((grid.size.x + 31) / 32) + first.x / 32] = word;
}
