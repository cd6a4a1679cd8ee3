// The first two sweeps of conservative advection, in one pass over memory. A group takes a strip of a
// plane, CELLS wide and as tall as the grid, so the second sweep finds its gas in shared memory at any speed.
// permute: field
#version 460
#define OWN_GAS_STORAGE
#include "lib/carry_row.glsl"

layout(binding = 5, VECTOR_FORMAT) restrict writeonly uniform image3D newScalarsImage;
layout(binding = 6, SCALAR_FORMAT) restrict writeonly uniform image3D newGasImage;

const int HEIGHT = CAPACITY;
// The threads are a multiple of CELLS, and each takes a row in each turn.
const int TURNS = (HEIGHT + GROUP_THREADS - 1) / GROUP_THREADS;
// Odd, so that neighbouring columns start in different banks.
const int COLUMN = HEIGHT | 1;

shared vec4 mixtures[CELLS * COLUMN];
shared float amounts[CELLS * COLUMN];

int slotOf(int x, int y) {
  return (x - int(gl_WorkGroupID.x) * CELLS) * COLUMN + y;
}

// An early return here crashes the optimizer of glslc 2023.2.
Gas storedGasAt(Line line, int index) {
  int slot = slotOf(line.cell.x, clamp(index, 0, HEIGHT - 1));
  return line.axis == 0 ? sampledGasAt(line, index) : Gas(mixtures[slot], amounts[slot]);
}

void finish(Line line, vec4 newScalars, float newGas) {
  if (line.axis == 0) {
    int slot = slotOf(line.cell.x, line.cell.y);
    Gas gas = gasFrom(newScalars, newGas);
    mixtures[slot] = gas.mixture;
    amounts[slot] = gas.amount;
  } else {
    imageStore(newScalarsImage, line.cell, storable(newScalars, line.cell));
    imageStore(newGasImage, line.cell, storable(vec4(newGas), line.cell));
  }
}

void main() {
  int left = int(gl_WorkGroupID.x) * CELLS;
  int own = int(gl_LocalInvocationIndex);
  for (int turn = 0; turn < TURNS; ++turn) {
    carryRow(Line(ivec3(left, turn * GROUP_THREADS + own, gl_WorkGroupID.z), 0));
  }
  barrier();
  int column = own % CELLS;
  for (int turn = 0; turn < TURNS; ++turn) {
    carryRow(Line(ivec3(left + column, turn * GROUP_THREADS + own - column, gl_WorkGroupID.z), 1));
  }
}
