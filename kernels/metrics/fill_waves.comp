// Fills each channel of a field with a slanted wave of its own, so that a frame has work to do in
// every cell.
// permute: field
#version 460
#include "lib/field.glsl"

layout(push_constant) uniform WaveBlock {
  WaveParams waves;
};
layout(binding = 0, VECTOR_FORMAT) restrict writeonly uniform image3D target;

void main() {
  ivec3 cell = ownCell(0);
  if (!inside(cell, imageSize(target))) return;
  vec4 turns = waves.phases + cell.x * waves.turnsAlongX + cell.y * waves.turnsAlongY + cell.z * waves.turnsAlongZ;
  // Vulkan promises an accurate sine only within half a turn of 0.
  imageStore(target, cell, waves.means + waves.amplitudes * sin(radians(360.0) * (turns - round(turns))));
}
