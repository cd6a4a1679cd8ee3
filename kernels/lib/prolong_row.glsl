// prolonged() of transfer.glsl for eight cells of a packed row at once: first within a coarse
// plane, which serves four fine ones, and then along z. The coarse correction is at binding 3.
#ifndef PROLONG_ROW_GLSL
#define PROLONG_ROW_GLSL
#include "lib/transfer.glsl"

#define ARRAY correction
#define ARRAY_BINDING 3
#include "lib/array.glsl"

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
  RowPair within;  // interpolated along x and y
  vec4 cells;
  uint faces;
};

RawRow loadCoarseRow(Level coarse, ivec3 first) {
  int zeros = 2 * zeroQuad(coarse);
  bool present = inside(first, coarse.size);
  int even = packedPair(coarse.size, first);
  int odd = packedPair(coarse.size, first + ivec3(1, 0, 0));
  return RawRow(correctionRawPairs[present && first.x > 0 ? odd - 1 : zeros],
                correctionRawPairs[present ? even : zeros], correctionRawPairs[present ? odd : zeros],
                correctionRawPairs[present && first.x + 4 < coarse.size.x ? even + 1 : zeros]);
}

RawPlane loadCoarsePlane(Level fine, ivec2 place, int z) {
  Level coarse = levelBelow(fine);
  ivec3 first = ivec3(4 * place.x, place.y >> 1, z);
  uvec2 faces = uvec2(0u);
  [[unroll]] for (int x = 0; OBSTACLES && x < 2; ++x) {
    int pair = inside(first, coarse.size) ? packedPair(coarse.size, first + ivec3(x, 0, 0)) : 0;
    faces[x] = faceQuads[coarse.firstQuad + (pair >> 1)];
  }
  return RawPlane(loadCoarseRow(coarse, first),
                  loadCoarseRow(coarse, first + ivec3(0, 2 * (place.y & 1) - 1, 0)), faces);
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
  return CoarsePlane(RowPair(across + mix(row.cells, vec4(row.left, row.cells.xyz), sharesX.even),
                             across + mix(row.cells, vec4(row.cells.yzw, row.right), sharesX.odd)),
                     row.cells, faces);
}

// A fine row from its parents' plane and the one on `side` of that, or zeros.
RowPair between(CoarsePlane own, CoarsePlane next, int side, float share, bool present) {
  float kept = present ? FACES_ONLY ? 1.0 : 1.0 - share : 0.0;
  float taken = present ? share : 0.0;
  if (FACES_ONLY) {
    vec4 across = whereOpen(own.faces, 4 + side, vec4(taken)) * (next.cells - own.cells);
    return RowPair(kept * own.within.even + across, kept * own.within.odd + across);
  }
  return RowPair(kept * own.within.even + taken * next.within.even,
                 kept * own.within.odd + taken * next.within.odd);
}

vec4 withStrays(Level fine, Run run, FaceBits faces, vec4 values) {
  if ((faces.x & 0xC0C0C0C0u) == 0u) return values;
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    int axis = adoptionAxis(faces[lane] & 0xFFu);
    ivec3 cell = ivec3(columnsOf(run)[lane], run.at.yz);
    if (axis < 0 || cell.x >= fine.size.x) continue;
    values[lane] = correctionCell((fine.size + 1) >> 1, (cell >> 1) + (2 * (cell & 1) - 1) * unitAlong(axis));
  }
  return values;
}

#endif
