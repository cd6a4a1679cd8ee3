// A sweep of lib/carry.glsl over a thread's cells, which lie in a row along the axis. Nearly always
// each cell holds all that leaves it, and then the row needs only two more cells at either end.
#ifndef CARRY_ROW_GLSL
#define CARRY_ROW_GLSL
#include "lib/carry.glsl"

// The kernel defines this. The line's cell is the one to store, and lies in the grid.
void finish(Line line, vec4 newScalars, float newGas);

// `brought` and `gained` are what flows in less what flows out.
void finishWith(Line line, int index, Gas own, vec4 brought, float gained) {
  float gas = max(own.amount + gained, 0.0);
  vec4 mixed = own.mixture + (brought - gained * own.mixture) / max(gas, 1.0 / 16.0);
  finish(Line(onLine(line, index), line.axis), max(mix(mixed, own.amount * own.mixture + brought, IS_AMOUNT), 0.0), gas);
}

void carryFromAfar(Line line) {
  int first = line.cell[line.axis];
  Flux below;
  for (int face = first; face <= min(first + CELLS, grid.size[line.axis]); ++face) {
    Flux above = fluxThrough(line, face);
    if (face > first) finishWith(line, face - 1, gasAt(line, face - 1), below.scalars - above.scalars, below.gas - above.gas);
    below = above;
  }
}

#define FOR_EACH_NEAR(i) [[unroll]] for (int i = 0; i < CELLS + 2; ++i)

// The thread's cells are from 2 on, and their lower faces from 1 on.
Gas cells[CELLS + 4];
float flows[CELLS + 3];
vec4 brought[CELLS];

const bvec4 OXYGEN = bvec4(false, true, false, false);

// `wanted` is a constant, so the other channels cost nothing.
void bring(bvec4 wanted) {
  vec4 down[CELLS + 2];
  vec4 up[CELLS + 2];
  FOR_EACH_NEAR(i) {
    vec4 slope = halfSlope(cells[i], cells[i + 1], cells[i + 2]);
    down[i] = endOf(cells[i + 1], -slope, max(-flows[i], 0.0));
    up[i] = endOf(cells[i + 1], slope, max(flows[i + 1], 0.0));
  }
  FOR_EACH_OWN(i) brought[i] = mix(brought[i], (up[i] - down[i + 1]) - (up[i + 1] - down[i + 2]), wanted);
}

// The channels that are not `held` count as 0.
void finishRow(Line line, bvec4 held) {
  FOR_EACH_OWN(i) {
    int index = line.cell[line.axis] + i;
    Gas own = Gas(mix(vec4(0.0), cells[i + 2].mixture, held), cells[i + 2].amount);
    if (index < grid.size[line.axis]) finishWith(line, index, own, brought[i], flows[i + 1] - flows[i + 2]);
  }
}

// From the line's cell on.
void carryRow(Line line) {
  if (!inside(line.cell, grid.size)) return;
  int first = line.cell[line.axis];
  [[unroll]] for (int i = 1; i < CELLS + 2; ++i) flows[i] = storedFlowAt(line, first + i - 1);
  [[unroll]] for (int i = 1; i < CELLS + 3; ++i) cells[i] = storedGasAt(line, first + i - 2);
  // The outermost count only where gas flows in. A short row is faster if it does not wait to see.
  bool needsFirst = CELLS < 4 || flows[1] > 0.0, needsLast = CELLS < 4 || flows[CELLS + 1] < 0.0;
  cells[0] = needsFirst ? storedGasAt(line, first - 2) : cells[1];
  flows[0] = needsFirst ? storedFlowAt(line, first - 1) : 0.0;
  cells[CELLS + 3] = needsLast ? storedGasAt(line, first + CELLS + 1) : cells[CELLS + 2];
  flows[CELLS + 2] = needsLast ? storedFlowAt(line, first + CELLS + 1) : 0.0;
  if (first < 2 || first + CELLS + 2 > grid.size[line.axis]) {
    [[unroll]] for (int i = 0; i < CELLS + 4; ++i) cells[i] = withOpenEnds(cells[i], line, first + i - 2);
    [[unroll]] for (int i = 0; i < CELLS + 3; ++i) flows[i] = isClosedEnd(line, first + i - 1) ? 0.0 : flows[i];
  }

  bool isOverdrawn = false;
  FOR_EACH_NEAR(i) isOverdrawn = isOverdrawn || max(flows[i + 1], 0.0) + max(-flows[i], 0.0) > cells[i + 1].amount;
  if (isOverdrawn) {
    carryFromAfar(line);
    return;
  }

  // Most of the grid holds nothing but oxygen.
  uint matter = 0u;
  FOR_EACH_NEAR(i) {
    uvec4 bits = floatBitsToUint(cells[i + 1].mixture);
    matter |= bits.x | bits.z | bits.w;
  }
  FOR_EACH_OWN(i) brought[i] = vec4(0.0);
  bring(OXYGEN);
  if (matter == 0u) {
    finishRow(line, OXYGEN);
  } else {
    bring(not(OXYGEN));
    finishRow(line, bvec4(true));
  }
}

#endif
