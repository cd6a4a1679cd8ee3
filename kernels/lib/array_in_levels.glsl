// The functions of lib/array.glsl for an array in the blocks of an adaptive velocity. Each block is
// packed like a small grid of its own. Cells and runs are those of the kernel's own block, unless a
// function takes a level.
//
// Where a level ends, the four faces under a face of the next level all take that face's gradient.
// So what flows out of one level is exactly what flows into the other.
#ifndef ARRAY_IN_LEVELS_GLSL
#define ARRAY_IN_LEVELS_GLSL
#include "lib/flow_block.glsl"

const ivec3 PLACES_IN_A_BLOCK = ivec3(FLOW_CELLS / 8, FLOW_CELLS, FLOW_CELLS);
const int QUADS_IN_A_BLOCK = FLOW_CELLS * FLOW_CELLS * FLOW_CELLS / 4;

uint cellInBlock(int number, ivec3 cell) {
  return 4u * uint(number * QUADS_IN_A_BLOCK) + packedIndex(ivec3(FLOW_CELLS), cell & FLOW_CELLS - 1);
}

int quadInBlock(int number, ivec3 place, int colour) {
  return number * QUADS_IN_A_BLOCK + packedQuad(ivec3(FLOW_CELLS), place & PLACES_IN_A_BLOCK - 1, colour);
}

int numberAt(int level, ivec3 cell) {
  return numberOfSlot(flowSlotOf(OWN, level, cell));
}

// The number of the block beyond a face of a cell, or of a place if a block has these `places`.
int numberAcross(ivec3 at, ivec3 places, int face) {
  bool leaves = (at[face >> 1] + (face & 1) & places[face >> 1] - 1) == 0;
  return leaves ? flowBlock.beyond[face] : ownNumber;
}

// From a cell's index to that of its neighbour, which lies in the other colour's half of a block.
// Working each index out anew would be most of the gradient's work.
uint indexAcross(uint own, ivec3 cell, int face) {
  const ivec3 STRIDES = ivec3(1, FLOW_CELLS / 2, FLOW_CELLS * FLOW_CELLS / 2);
  const ivec3 SPANS = ivec3(STRIDES.yz, FLOW_CELLS * STRIDES.z);
  int axis = face >> 1;
  int side = 2 * (face & 1) - 1;
  int step = axis == 0 ? (cell.x & 1) + (face & 1) - 1 : side * STRIDES[axis];
  int jump = (flowBlock.beyond[face] - ownNumber) * 4 * QUADS_IN_A_BLOCK - side * SPANS[axis];
  bool leaves = (cell[axis] + (face & 1) & FLOW_CELLS - 1) == 0;
  return (own ^ uint(SPANS.z)) + uint(leaves ? step + jump : step);
}
#endif

float JOIN(ARRAY, Cell)(ivec3 size, ivec3 cell) {
  return float(JOIN(ARRAY, Cells)[cellInBlock(ownNumber, cell)]);
}

Values JOIN(ARRAY, Run)(ivec3 size, Run run) {
  return vec4(JOIN(ARRAY, Quads)[quadInBlock(ownNumber, run.at, run.colour)]);
}

float JOIN(ARRAY, OnLevel)(int level, ivec3 cell) {
  return float(JOIN(ARRAY, Cells)[cellInBlock(numberAt(level, cell), cell)]);
}

// The four cells of the next level that a run lies in.
vec4 JOIN(ARRAY, Parents)(ivec3 place) {
  ivec3 first = ivec3(4 * place.x, place.yz >> 1);
  int number = numberAt(ownLevel + 1, first);
  vec4 values;
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    values[lane] = float(JOIN(ARRAY, Cells)[cellInBlock(number, first + ivec3(lane, 0, 0))]);
  }
  return values;
}

// What the value gains from a cell to the one beyond a border.
float JOIN(ARRAY, Rise)(ivec3 cell, int face) {
  return 0.5 * (JOIN(ARRAY, OnLevel)(ownLevel + 1, (cell >> 1) + stepAcross(face)) -
                JOIN(ARRAY, OnLevel)(ownLevel + 1, cell >> 1));
}

// The value beyond a face of a cell. At the edge of the grid it is the cell's own.
float JOIN(ARRAY, Across)(ivec3 size, ivec3 cell, int face) {
  if (isBorder(cell, face)) return JOIN(ARRAY, Cell)(size, cell) + JOIN(ARRAY, Rise)(cell, face);
  bool within = uint(cell[face >> 1] + stepAcross(face)[face >> 1]) < uint(size[face >> 1]);
  uint own = cellInBlock(ownNumber, cell);
  return float(JOIN(ARRAY, Cells)[within ? indexAcross(own, cell, face) : own]);
}

// `rises` is false if the next level is known to hold zeros.
Neighbourhood JOIN(ARRAY, Around)(ivec3 size, Run run, bool rises) {
  // The x neighbours are the other colour's quad at this place, and one cell of the next quad.
  bool odd = parityOf(run) == 1;
  vec4 between = JOIN(ARRAY, Run)(size, Run(run.at, 1 - run.colour));
  ivec3 end = ivec3(8 * run.at.x + (odd ? 7 : 0), run.at.yz);
  ivec3 next = end + ivec3(odd ? 1 : -1, 0, 0);
  int number = odd ? numberAcross(end, ivec3(FLOW_CELLS), 1) : numberAcross(end, ivec3(FLOW_CELLS), 0);
  float outer = uint(next.x) < uint(size.x) ? float(JOIN(ARRAY, Cells)[cellInBlock(number, next)]) : 0.0;

  Neighbourhood around;
  around.centre = JOIN(ARRAY, Run)(size, run);
  [[unroll]] for (int face = 2; face < 6; ++face) {
    ivec3 place = run.at + stepAcross(face);
    int quad = quadInBlock(numberAcross(run.at, PLACES_IN_A_BLOCK, face), place, 1 - run.colour);
    around.beyond[face] = uint(place[face >> 1]) < uint(size[face >> 1]) ? vec4(JOIN(ARRAY, Quads)[quad]) : vec4(0.0);
  }
  if (flowBlock.borders != 0u) {
    if (odd ? isBorder(end, 1) : isBorder(end, 0)) {
      outer = (odd ? around.centre.w : around.centre.x) + (rises ? JOIN(ARRAY, Rise)(end, int(odd)) : 0.0);
    }
    [[unroll]] for (int face = 2; face < 6; ++face) {
      if (!isBorder(run.at, face)) continue;
      around.beyond[face] = around.centre;
      if (rises) around.beyond[face] += 0.5 * (JOIN(ARRAY, Parents)(run.at + stepAcross(face)) - JOIN(ARRAY, Parents)(run.at));
    }
  }
  around.beyond[0] = odd ? between : vec4(outer, between.xyz);
  around.beyond[1] = odd ? vec4(between.yzw, outer) : between;
  return around;
}

Neighbourhood JOIN(ARRAY, Around)(ivec3 size, Run run) {
  return JOIN(ARRAY, Around)(size, run, true);
}

#ifdef ARRAY_WRITTEN
void JOIN(ARRAY, SetCell)(ivec3 size, ivec3 cell, float value) {
  JOIN(ARRAY, Cells)[cellInBlock(ownNumber, cell)] = StoredCell(storablePressure(vec4(value)).x);
}

void JOIN(ARRAY, SetRun)(ivec3 size, Run run, Values values) {
  values = withinRow(size, run, values);
  JOIN(ARRAY, Quads)[quadInBlock(ownNumber, run.at, run.colour)] = StoredQuad(storablePressure(values));
}
#endif
