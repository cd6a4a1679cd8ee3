// Declares one of the solver's arrays, and is included once for each:
//
//   #define ARRAY rhs
//   #define ARRAY_BINDING 3
//   #define ARRAY_WRITTEN     // unless it is only read
//   #include "lib/array.glsl"
//
// gives rhsCell, rhsRun, rhsAround and, if it is written, rhsSetCell and rhsSetRun.
// A packed array can also be indexed as rhsQuads and rhsPairs. With IN_LEVELS it lies in blocks, and
// lib/array_in_levels.glsl gives the functions.
#include "lib/pressure_layout.glsl"

#ifdef ARRAY_WRITTEN
#define ARRAY_ACCESS
#else
#define ARRAY_ACCESS readonly
#endif

#if PRESSURE_PACKED
layout(binding = ARRAY_BINDING) ARRAY_ACCESS buffer JOIN(ARRAY, Block) {
  StoredCell JOIN(ARRAY, Cells)[];
};
layout(binding = ARRAY_BINDING) ARRAY_ACCESS buffer JOIN(ARRAY, QuadBlock) {
  StoredQuad JOIN(ARRAY, Quads)[];
};
layout(binding = ARRAY_BINDING) ARRAY_ACCESS buffer JOIN(ARRAY, PairBlock) {
  StoredPair JOIN(ARRAY, Pairs)[];
};
#endif

#if IN_LEVELS
#include "lib/array_in_levels.glsl"
#elif PRESSURE_PACKED
float JOIN(ARRAY, Cell)(ivec3 size, ivec3 cell) {
  return float(JOIN(ARRAY, Cells)[packedIndex(size, cell)]);
}

Values JOIN(ARRAY, Run)(ivec3 size, Run run) {
  return vec4(JOIN(ARRAY, Quads)[packedQuad(size, run.at, run.colour)]);
}

Neighbourhood JOIN(ARRAY, Around)(ivec3 size, Run run) {
  int row = (size.x + 7) >> 3;
  int plane = row * size.y;
  int other = packedQuad(size, run.at, 1 - run.colour);
  // The x neighbours are the other colour's quad at this place, and one cell of the next quad.
  bool odd = parityOf(run) == 1;
  vec4 between = vec4(JOIN(ARRAY, Quads)[other]);
  float outer = 0.0;
  if (odd ? run.at.x + 1 < row : run.at.x > 0) {
    outer = float(JOIN(ARRAY, Cells)[4u * uint(other) + (odd ? 4u : ~0u)]);
  }
  Neighbourhood around;
  around.centre = JOIN(ARRAY, Run)(size, run);
  around.beyond[0] = odd ? between : vec4(outer, between.xyz);
  around.beyond[1] = odd ? vec4(between.yzw, outer) : between;
  around.beyond[2] = run.at.y > 0 ? vec4(JOIN(ARRAY, Quads)[other - row]) : vec4(0.0);
  around.beyond[3] = run.at.y + 1 < size.y ? vec4(JOIN(ARRAY, Quads)[other + row]) : vec4(0.0);
  around.beyond[4] = run.at.z > 0 ? vec4(JOIN(ARRAY, Quads)[other - plane]) : vec4(0.0);
  around.beyond[5] = run.at.z + 1 < size.z ? vec4(JOIN(ARRAY, Quads)[other + plane]) : vec4(0.0);
  return around;
}

#ifdef ARRAY_WRITTEN
void JOIN(ARRAY, SetCell)(ivec3 size, ivec3 cell, float value) {
  JOIN(ARRAY, Cells)[packedIndex(size, cell)] = StoredCell(storablePressure(vec4(value)).x);
}

void JOIN(ARRAY, SetRun)(ivec3 size, Run run, Values values) {
  values = withinRow(size, run, values);
  JOIN(ARRAY, Quads)[packedQuad(size, run.at, run.colour)] = StoredQuad(storablePressure(values));
}
#endif

#else
layout(binding = ARRAY_BINDING, PRESSURE_FORMAT) ARRAY_ACCESS uniform image3D JOIN(ARRAY, Image);

float JOIN(ARRAY, Cell)(ivec3 size, ivec3 cell) {
  return imageLoad(JOIN(ARRAY, Image), cell).x;
}

Values JOIN(ARRAY, Run)(ivec3 size, Run run) {
  return JOIN(ARRAY, Cell)(size, run.at);
}

Neighbourhood JOIN(ARRAY, Around)(ivec3 size, Run run) {
  Neighbourhood around;
  around.centre = JOIN(ARRAY, Cell)(size, run.at);
  [[unroll]] for (int face = 0; face < 6; ++face) {
    ivec3 cell = run.at + (2 * (face & 1) - 1) * unitAlong(face >> 1);
    float value = JOIN(ARRAY, Cell)(size, clamp(cell, ivec3(0), size - 1));
    around.beyond[face] = inside(cell, size) ? value : 0.0;
  }
  return around;
}

#ifdef ARRAY_WRITTEN
void JOIN(ARRAY, SetCell)(ivec3 size, ivec3 cell, float value) {
  imageStore(JOIN(ARRAY, Image), cell, storablePressure(vec4(value)));
}

void JOIN(ARRAY, SetRun)(ivec3 size, Run run, Values values) {
  JOIN(ARRAY, SetCell)(size, run.at, values);
}
#endif
#endif

#undef ARRAY
#undef ARRAY_BINDING
#undef ARRAY_WRITTEN
#undef ARRAY_ACCESS
