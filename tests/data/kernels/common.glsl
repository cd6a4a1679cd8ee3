// What the kernels of check_study.py share. T is the type that is stored, and V the one that is computed in.
#extension GL_EXT_shader_16bit_storage : require
#include "edit.glsl"

layout(local_size_x = 64) in;
layout(push_constant) uniform Push { int chosenRewrite; int chosenFault; int at; };
// None is marked readonly or writeonly, as in most shaders.
layout(binding = 0) buffer A { T a[]; };
layout(binding = 1) buffer B { T b[]; };
layout(binding = 2) buffer Y { T y[]; };

#define rewrite (chosenRewrite * EDITED)
#define fault (chosenFault * EDITED)
#define id int(gl_GlobalInvocationID.x)

// Every kernel can have these faults. Its own are numbered from 11.
const int ONE_OFF = 1, ONE_ZERO = 2, TAIL_UNWRITTEN = 3, ALL_OFF = 4, SWAPPED = 5, ONE_UNWRITTEN = 6;

V spoiled(int i, V value) {
  V off = INTEGER ? value + V(1) : V(1.05) * value;
  if (fault == ONE_OFF && i == at || fault == ALL_OFF) return off;
  return fault == ONE_ZERO && i == at ? V(0) : value;
}

bool isSkipped(int i, int count) {
  return fault == TAIL_UNWRITTEN && i >= count - 1 - at % 8 || fault == ONE_UNWRITTEN && i == at;
}

int placeOf(int i) {
  return fault == SWAPPED && i / 2 == at / 2 ? i ^ 1 : i;
}

void store(int i, V value) {
  if (!isSkipped(i, y.length())) y[placeOf(i)] = T(spoiled(i, value));
}

// With rewrite 3, sums are kept in the stored type, which in FP16 rounds at every step.
V kept(V sum) {
  return HALF && rewrite == 3 ? V(unpackHalf2x16(packHalf2x16(vec2(sum))).x) : sum;
}

// Sums TERM over k below COUNT into `sum`: forwards, backwards, or in four strands.
#define SUM(COUNT, TERM)                                 \
  V strands[4] = V[](V(0), V(0), V(0), V(0));            \
  for (int turn = 0; turn < (COUNT); ++turn) {           \
    int k = rewrite == 1 ? (COUNT) - 1 - turn : turn;    \
    int strand = rewrite == 2 ? k % 4 : 0;               \
    strands[strand] = kept(strands[strand] + (TERM));    \
  }                                                      \
  V sum = (strands[0] + strands[1]) + (strands[2] + strands[3]);
