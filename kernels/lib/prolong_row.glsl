// prolonged() of transfer.glsl for eight cells of a packed row at once: first within a coarse
// plane, which serves four fine ones, and then along z. The coarse correction is at binding 3.
#ifndef PROLONG_ROW_GLSL
#define PROLONG_ROW_GLSL
#include "lib/transfer.glsl"
#include "lib/wavefront.glsl"

#define ARRAY correction
#define ARRAY_BINDING 3
#include "lib/array.glsl"

// Not readonly, like the other inputs of wavefront.glsl.
layout(binding = 3) buffer RawCorrectionBlock {
  RawPair rawCorrection[];
};

// The cells of even and of odd x.
struct RowPair {
  vec4 even;
  vec4 odd;
};

// Four coarse cells along x, and the two beside them.
struct CoarseRow {
  float left;
  vec4 cells;
  float right;
};

// Cells alternate in colour, so the four are two pairs. Of the pairs beside them one cell counts.
struct RawRow {
  RawPair left;
  RawPair even;
  RawPair odd;
  RawPair right;
};

struct RawPlane {
  RawRow own;
  RawRow besideY;
  uvec2 faces;  // the quads that hold the own row's two pairs
};

struct CoarsePlane {
  vec4 within[2];  // interpolated along x and y, by the parity of x + y
  vec4 cells;
  uint faces;
};

// `pairs` are those of the even and the odd cells. At the ends of a row, what lies beside them is
// any value.
RawRow loadCoarseRow(Level coarse, ivec3 first, ivec2 pairs) {
  if (!inside(first, coarse.size)) pairs = 2 * zeroQuad(coarse) + ivec2(0, 1);
  return RawRow(rawCorrection[pairs.y - int(first.x > 0)], rawCorrection[pairs.x], rawCorrection[pairs.y],
                rawCorrection[pairs.x + 1]);
}

RawPlane loadCoarsePlane(Level fine, ivec2 place, int z) {
  Level coarse = levelBelow(fine);
  ivec3 first = ivec3(4 * place.x, place.y >> 1, z);
  int red = 2 * (z * coarse.quadsPerPlane + first.y * coarse.quadsPerRow) + place.x;
  ivec2 pairs = ivec2(red, red + 2 * coarse.quadsPerColour);
  if ((first.y + z & 1) == 1) pairs = pairs.yx;
  uvec2 faces = uvec2(0u);
  [[unroll]] for (int x = 0; OBSTACLES && x < 2; ++x) {
    faces[x] = rawFaces[coarse.firstQuad + (inside(first, coarse.size) ? pairs[x] >> 1 : 0)];
  }
  int side = 2 * (place.y & 1) - 1;
  return RawPlane(loadCoarseRow(coarse, first, pairs),
                  loadCoarseRow(coarse, first + ivec3(0, side, 0), pairs.yx + 2 * side * coarse.quadsPerRow), faces);
}

CoarseRow unpackedRow(RawRow row) {
  vec4 cells = vec4(unpacked(row.even), unpacked(row.odd));
  return CoarseRow(unpacked(row.left).y, cells.xzyw, unpacked(row.right).x);
}

CoarseRow blend(CoarseRow a, CoarseRow b, float share) {
  return CoarseRow(mix(a.left, b.left, share), mix(a.cells, b.cells, share),
                   mix(a.right, b.right, share));
}

// neighbourShare() along x. Only the first cell and the last four can differ from a quarter.
RowPair sharesAlongX(Level fine, int quad) {
  RowPair shares = RowPair(vec4(0.25), vec4(0.25));
  if (REGULAR) {
    if (quad == 0) shares.even.x = blocks(fine.walls, 0) ? 0.0 : 0.5;
    if (quad == fine.quadsPerRow - 1) shares.odd.w = blocks(fine.walls, 1) ? 0.0 : 0.5;
    return shares;
  }
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    shares.even[lane] = neighbourShare(fine, 0, 8 * quad + 2 * lane);
    shares.odd[lane] = neighbourShare(fine, 0, 8 * quad + 2 * lane + 1);
  }
  return shares;
}

// The faces are those of the even cells, and then those of the odd ones.
vec4 whereOpen(uint faces, int face, vec4 shares) {
  return mix(vec4(0.0), shares, equal(uvec4(faces >> face) & uvec4(1u, 1u << 16, 1u << 8, 1u << 24), uvec4(0u)));
}

CoarsePlane interpolated(Level fine, ivec2 place, RawPlane raw) {
  CoarseRow row = unpackedRow(raw.own);
  CoarseRow besideY = unpackedRow(raw.besideY);
  uvec2 pairs = raw.faces >> 16 * (place.x & 1) & 0xFFFFu;
  uint faces = pairs.x | pairs.y << 16;
  float shareY = neighbourShare(fine, 1, place.y);
  RowPair sharesX = sharesAlongX(fine, place.x);
  vec4 across = vec4(0.0);
  if (FACES_ONLY) {
    across = whereOpen(faces, 2 + (place.y & 1), vec4(shareY)) * (besideY.cells - row.cells);
    sharesX = RowPair(whereOpen(faces, 0, sharesX.even), whereOpen(faces, 1, sharesX.odd));
  } else {
    row = blend(row, besideY, shareY);
  }
  if (place.x == 0) row.left = 0.0;
  if (place.x == fine.quadsPerRow - 1) row.right = 0.0;
  vec4 even = across + mix(row.cells, vec4(row.left, row.cells.xyz), sharesX.even);
  vec4 odd = across + mix(row.cells, vec4(row.cells.yzw, row.right), sharesX.odd);
  bvec4 oddRow = bvec4((place.y & 1) == 1);
  return CoarsePlane(vec4[](mix(even, odd, oddRow), mix(odd, even, oddRow)), row.cells, faces);
}

// Adds to a fine run, whose x + y has `parity`, from its parents' plane and the one on `side` of that.
vec4 plusBetween(vec4 values, int parity, CoarsePlane own, CoarsePlane next, int side, float share, bool present) {
  float kept = present ? FACES_ONLY ? 1.0 : 1.0 - share : 0.0;
  float taken = present ? share : 0.0;
  values += kept * own.within[parity];
  if (!FACES_ONLY) return values + taken * next.within[parity];
  return values + whereOpen(own.faces, 4 + side, vec4(taken)) * (next.cells - own.cells);
}

// A stray takes all of its correction from the coarse cell that it belongs to.
vec4 withStrays(Level fine, Run run, FaceBits faces, vec4 uncorrected, vec4 values) {
  if ((faces.x & 0xC0C0C0C0u) == 0u) return values;
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    int axis = adoptionAxis(faces[lane] & 0xFFu);
    ivec3 cell = ivec3(columnsOf(run)[lane], run.at.yz);
    if (axis < 0 || cell.x >= fine.size.x) continue;
    ivec3 adopter = (cell >> 1) + (2 * (cell & 1) - 1) * unitAlong(axis);
    values[lane] = uncorrected[lane] + correctionCell((fine.size + 1) >> 1, adopter);
  }
  return values;
}

#endif
