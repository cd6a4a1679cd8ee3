// prolonged() of transfer.glsl for eight cells of a packed row at once. The coarse correction is
// at binding 3.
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

CoarseRow loadCoarseRow(ivec3 size, int quad, int y, int z) {
  CoarseRow row = CoarseRow(0.0, vec4(0.0), 0.0);
  if (!inside(ivec3(4 * quad, y, z), size)) return row;
  // The four alternate in colour, so they are half a quad of each.
  int colour = (y + z) & 1;
  ivec3 place = ivec3(quad >> 1, y, z);
  int evenQuad = packedQuad(size, place, colour);
  int oddQuad = packedQuad(size, place, 1 - colour);
  vec4 even = vec4(correctionQuads[evenQuad]);
  vec4 odd = vec4(correctionQuads[oddQuad]);
  bool upper = (quad & 1) == 1;
  float outer = 0.0;
  if (upper ? 4 * quad + 4 < size.x : quad > 0) {
    outer = float(correctionCells[upper ? 4 * evenQuad + 4 : 4 * oddQuad - 1]);
  }
  return upper ? CoarseRow(odd.y, vec4(even.z, odd.z, even.w, odd.w), outer)
               : CoarseRow(outer, vec4(even.x, odd.x, even.y, odd.y), even.z);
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

vec4 openAcross(uvec4 faces, int face) {
  return vec4(equal(faces & (1u << face), uvec4(0u)));
}

RowPair prolongedRow(Level fine, ivec3 place) {
  ivec3 size = (fine.size + 1) >> 1;
  ivec2 parent = place.yz >> 1;
  ivec2 next = parent + 2 * (place.yz & 1) - 1;
  float shareY = neighbourShare(fine, 1, place.y);
  float shareZ = neighbourShare(fine, 2, place.z);
  RowPair sharesX = sharesAlongX(fine, place.x);
  CoarseRow row = loadCoarseRow(size, place.x, parent.x, parent.y);
  CoarseRow besideY = loadCoarseRow(size, place.x, next.x, parent.y);
  CoarseRow besideZ = loadCoarseRow(size, place.x, parent.x, next.y);

  vec4 across = vec4(0.0);
  if (FACES_ONLY) {
    uvec4 faces;
    [[unroll]] for (int lane = 0; lane < 4; ++lane) {
      ivec3 cell = clamp(ivec3(4 * place.x + lane, parent), ivec3(0), size - 1);
      faces[lane] = facesAt(size, fine.firstQuad + quadCount(fine), cell);
    }
    across = shareY * openAcross(faces, 2 + (place.y & 1)) * (besideY.cells - row.cells) +
             shareZ * openAcross(faces, 4 + (place.z & 1)) * (besideZ.cells - row.cells);
    sharesX.even *= openAcross(faces, 0);
    sharesX.odd *= openAcross(faces, 1);
  } else {
    CoarseRow diagonal = loadCoarseRow(size, place.x, next.x, next.y);
    row = blend(blend(row, besideY, shareY), blend(besideZ, diagonal, shareY), shareZ);
  }
  return RowPair(across + mix(row.cells, vec4(row.left, row.cells.xyz), sharesX.even),
                 across + mix(row.cells, vec4(row.cells.yzw, row.right), sharesX.odd));
}

#endif
