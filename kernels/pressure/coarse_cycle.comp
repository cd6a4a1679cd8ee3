// A whole V-cycle over the levels that fit into shared memory, in one group: down there a dispatch
// costs more than its work. CAPACITY is the number of cells of all these levels together.
// permute: pressure
#version 460
// The stencil works on single cells here, as it does in the image layout.
#define PRESSURE_PACKED 0
#define WITH_RESTRICTION
#define WITH_PROLONGATION
#include "lib/transfer.glsl"

layout(binding = 2) restrict buffer PressureBlock {
  StoredCell storedPressure[];
};
layout(binding = 3) restrict readonly buffer RhsBlock {
  StoredCell storedRhs[];
};

shared float pressure[CAPACITY];
shared float rhs[CAPACITY];

// Where the level in hand starts in the shared arrays. The next coarser one follows it.
int start = 0;

#define STEP(cell, extent, axis)                                        \
  for (cell.axis = int(gl_LocalInvocationID.axis); cell.axis < extent.axis; \
       cell.axis += int(gl_WorkGroupSize.axis))
#define FOR_EACH_CELL(cell, extent) STEP(cell, extent, z) STEP(cell, extent, y) STEP(cell, extent, x)

int cellCount(Level level) {
  return level.size.x * level.size.y * level.size.z;
}

int offsetOf(Level level, ivec3 cell) {
  return (cell.z * level.size.y + cell.y) * level.size.x + cell.x;
}

Neighbourhood around(Level level, ivec3 cell) {
  int own = start + offsetOf(level, cell);
  ivec3 strides = ivec3(1, level.size.x, level.size.x * level.size.y);
  Neighbourhood values;
  values.centre = pressure[own];
  [[unroll]] for (int axis = 0; axis < 3; ++axis) {
    values.beyond[2 * axis] = cell[axis] > 0 ? pressure[own - strides[axis]] : 0.0;
    values.beyond[2 * axis + 1] = cell[axis] + 1 < level.size[axis] ? pressure[own + strides[axis]] : 0.0;
  }
  return values;
}

float fineResidual(Level fine, ivec3 cell) {
  return residualOf(fine, Run(cell, 0), around(fine, cell), rhs[start + offsetOf(fine, cell)]);
}

int coarseStart;

float coarseCorrection(Level coarse, ivec3 cell) {
  return pressure[coarseStart + offsetOf(coarse, cell)];
}

void relaxCell(Level level, ivec3 cell) {
  int own = start + offsetOf(level, cell);
  Neighbourhood values = around(level, cell);
  pressure[own] = relaxed(balanceOf(level, Run(cell, 0), values), values.centre, rhs[own], solver.omega);
}

// The first `redFirst` of the sweeps start with red, and the others with black.
void smoothLevel(Level level, int sweeps, int redFirst) {
  ivec3 pairs = ivec3((level.size.x + 1) >> 1, level.size.yz);
  for (int phase = 0; phase < 2 * sweeps; ++phase) {
    int colour = phase + (phase < 2 * redFirst ? 0 : 1);
    ivec3 pair;
    FOR_EACH_CELL(pair, pairs) {
      ivec3 cell = ivec3(2 * pair.x + ((colour + pair.y + pair.z) & 1), pair.yz);
      if (cell.x < level.size.x) relaxCell(level, cell);
    }
    barrier();
  }
}

// One cell's equation, as factors of the values in shared memory.
struct Equation {
  int cells[7];  // beyond each face, and then its own
  float factors[7];
  float inverseDiagonal;
};

// Reads the factors off the stencil, by applying that to a single 1.
Equation equationOf(Level level, ivec3 cell) {
  Equation equation;
  [[unroll]] for (int i = 0; i < 7; ++i) {
    ivec3 other = cell + (2 * (i & 1) - 1) * unitAlong(i >> 1);
    Neighbourhood one = Neighbourhood(float(i == 6), float[](0.0, 0.0, 0.0, 0.0, 0.0, 0.0));
    if (i < 6) one.beyond[i] = float(inside(other, level.size));
    Balance balance = balanceOf(level, Run(cell, 0), one);
    equation.cells[i] = start + offsetOf(level, clamp(other, ivec3(0), level.size - 1));
    equation.factors[i] = balance.laplacian;
    equation.inverseDiagonal = balance.inverseDiagonal;
  }
  return equation;
}

// The coarsest level has many sweeps of few cells, so each thread keeps one cell's equation.
void solveCoarsest(Level level) {
  ivec3 cell = ivec3(gl_LocalInvocationIndex) >> ivec3(0, 2, 4) & ivec3(3, 3, 0xFF);
  int ownColour = inside(cell, level.size) ? (cell.x + cell.y + cell.z) & 1 : -1;
  Equation equation;
  if (ownColour >= 0) equation = equationOf(level, cell);
  for (int phase = 0; phase < 2 * COARSEST_SWEEPS; ++phase) {
    int colour = (phase + (SYMMETRIC && phase >= COARSEST_SWEEPS ? 1 : 0)) & 1;
    if (colour == ownColour) {
      Balance balance = Balance(0.0, equation.inverseDiagonal);
      [[unroll]] for (int i = 0; i < 7; ++i) balance.laplacian += equation.factors[i] * pressure[equation.cells[i]];
      int own = equation.cells[6];
      pressure[own] = relaxed(balance, pressure[own], rhs[own], solver.omega);
    }
    barrier();
  }
}

// Eight cells of a row at a time, because each round of loads waits for the memory.
void load(Level level) {
  int rows = level.size.y * level.size.z;
  for (int quad = int(gl_LocalInvocationIndex); quad < rows * level.quadsPerRow; quad += GROUP_THREADS) {
    int row = smallQuotient(quad, level.quadsPerRow);
    int z = smallQuotient(row, level.size.y);
    ivec3 first = ivec3(8 * (quad - row * level.quadsPerRow), row - z * level.size.y, z);
    vec2 values[8];
    [[unroll]] for (int x = 0; x < 8; ++x) {
      uint index = packedIndex(level.size, first + ivec3(x, 0, 0));
      values[x] = vec2(float(storedPressure[index]), float(storedRhs[index]));
    }
    [[unroll]] for (int x = 0; x < 8; ++x) {
      if (first.x + x >= level.size.x) continue;
      pressure[offsetOf(level, first) + x] = solver.mode == FROM_ZERO ? 0.0 : values[x].x;
      rhs[offsetOf(level, first) + x] = values[x].y;
    }
  }
  barrier();
}

void main() {
  ivec3 cell;
  Level level = solver.level;
  load(level);

  int depth = 0;
  for (; !isCoarsest(level); ++depth) {
    smoothLevel(level, solver.preSweeps, solver.preSweeps);
    Level coarse = levelBelow(level);
    coarseStart = start + cellCount(level);
    FOR_EACH_CELL(cell, coarse.size) {
      rhs[coarseStart + offsetOf(coarse, cell)] = restricted(level, coarse, cell);
      pressure[coarseStart + offsetOf(coarse, cell)] = 0.0;
    }
    barrier();
    level = coarse;
    start = coarseStart;
  }
  solveCoarsest(level);

  while (depth-- > 0) {
    Level coarse = level;
    level = solver.level;
    for (int i = 0; i < depth; ++i) level = levelBelow(level);
    coarseStart = start;
    start -= cellCount(level);
    FOR_EACH_CELL(cell, level.size) pressure[start + offsetOf(level, cell)] += prolonged(level, coarse, cell);
    barrier();
    smoothLevel(level, solver.postSweeps, SYMMETRIC ? 0 : solver.postSweeps);
  }

  FOR_EACH_CELL(cell, level.size) {
    vec4 value = vec4(pressure[offsetOf(level, cell)]);
    if (PRESSURE_HALF != 0 && ROUND_BUFFERS) value = nearestHalf(value);
    storedPressure[packedIndex(level.size, cell)] = StoredCell(value.x);
  }
}
