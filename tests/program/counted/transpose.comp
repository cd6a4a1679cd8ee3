#version 460
#include "common.glsl"
layout(local_size_x = 32, local_size_y = 8) in;

shared float tile[32][32 + PADDING];

void main() {
  uvec2 corner = gl_WorkGroupID.xy * 32, own = gl_LocalInvocationID.xy;
  for (uint row = own.y; row < 32; row += 8)
    tile[row][own.x] = x[(corner.y + row) * SIDE + corner.x + own.x];
  barrier();
  for (uint row = own.y; row < 32; row += 8)
    y[(corner.x + row) * SIDE + corner.y + own.x] = tile[own.x][row];
}
