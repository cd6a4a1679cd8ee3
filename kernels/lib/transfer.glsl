// Moving residuals down and corrections up between a level and the next coarser one.
#ifndef TRANSFER_GLSL
#define TRANSFER_GLSL
#include "lib/stencil.glsl"

// A kernel that calls the functions below defines these for its own storage.
float fineResidual(Level fine, ivec3 cell);
float coarseCorrection(Level coarse, ivec3 cell);

Level levelBelow(Level fine) {
  if (!REGULAR) return coarser(fine);
  Level coarse = fine;
  coarse.size >>= 1;
  coarse.quadsPerRow = (coarse.size.x + 7) >> 3;
  coarse.quadsPerPlane = coarse.quadsPerRow * coarse.size.y;
  coarse.quadsPerColour = coarse.quadsPerPlane * coarse.size.z;
  coarse.firstQuad += quadCount(fine);
  return coarse;
}

vec3 widthsOf(Level level, ivec3 cell) {
  if (REGULAR) return vec3(1.0);
  return mix(vec3(1.0), level.lastWidth, equal(cell, level.size - 1));
}

float volumeOf(Level level, ivec3 cell) {
  vec3 widths = widthsOf(level, cell);
  return widths.x * widths.y * widths.z;
}

// Turns a sum of residual * volume into the coarse rhs: over the coarse cell's volume, which is 8
// times its own in fine units, and times 4, because the coarse cells are twice as wide.
float coarseRhs(Level coarse, ivec3 cell, float sum) {
  return 0.5 * sum / volumeOf(coarse, cell);
}

// The share that fine cell i takes from the coarse cell beside its parent, on the side of its own
// parity: the distance from the parent's centre, over the distance between the two coarse centres.
// Beyond an open face the share goes to a 0 on the face; at a wall there is none.
float neighbourShare(Level fine, int axis, int i) {
  int last = fine.size[axis] - 1;
  if (REGULAR) {
    return i != 0 && i != last ? 0.25 : blocks(fine.walls, 2 * axis + (i & 1)) ? 0.0 : 0.5;
  }
  float lastWidth = fine.lastWidth[axis];
  int sibling = i ^ 1;
  if (sibling > last) return 0.0;
  float siblingWidth = sibling == last ? lastWidth : 1.0;
  float parentWidth = siblingWidth + (i == last ? lastWidth : 1.0);
  int next = (i & ~1) + 4 * (i & 1) - 2;  // the neighbour's first child
  if (next < 0 || next > last) {
    return blocks(fine.walls, 2 * axis + (i & 1)) ? 0.0 : siblingWidth / parentWidth;
  }
  float nextWidth = next == last ? lastWidth : next + 1 == last ? 1.0 + lastWidth : 2.0;
  return siblingWidth / (parentWidth + nextWidth);
}

// The three shares of a cell, without those that would cross a face which a solid blocks.
vec3 neighbourShares(Level fine, ivec3 cell, uint parentFaces) {
  int adoption = adoptionAxis(facesAt(fine.size, fine.firstQuad, cell));
  if (adoption >= 0) return vec3(unitAlong(adoption));
  vec3 shares;
  [[unroll]] for (int axis = 0; axis < 3; ++axis) {
    bool blocked = blocks(parentFaces, 2 * axis + (cell[axis] & 1));
    shares[axis] = blocked ? 0.0 : neighbourShare(fine, axis, cell[axis]);
  }
  return shares;
}

// Trilinear interpolation reaches around corners, where a solid may lie. The form that uses only
// the parent's three face neighbours converges almost as fast, and its transpose is cheaper.
const bool FACES_ONLY = OBSTACLES || SYMMETRIC;

#ifdef WITH_PROLONGATION
float correctionOrZero(Level coarse, ivec3 cell) {
  float value = coarseCorrection(coarse, clamp(cell, ivec3(0), coarse.size - 1));
  return inside(cell, coarse.size) ? value : 0.0;
}

float prolonged(Level fine, Level coarse, ivec3 cell) {
  ivec3 parent = cell >> 1;
  ivec3 side = 2 * (cell & 1) - 1;
  vec3 shares = neighbourShares(fine, cell, facesAt(coarse.size, coarse.firstQuad, parent));
  float sum = 0.0;
  if (FACES_ONLY) {
    float centre = coarseCorrection(coarse, parent);
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      sum += shares[axis] * (correctionOrZero(coarse, parent + side * unitAlong(axis)) - centre);
    }
    return isSolid(facesAt(fine.size, fine.firstQuad, cell)) ? 0.0 : centre + sum;
  }
  [[unroll]] for (int corner = 0; corner < 8; ++corner) {
    ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
    vec3 weight = mix(1.0 - shares, shares, bvec3(offset));
    sum += weight.x * weight.y * weight.z * correctionOrZero(coarse, parent + side * offset);
  }
  return sum;
}
#endif

#ifdef WITH_RESTRICTION
// The sum over the children or, in a symmetric cycle, the transpose of the prolongation.
float restricted(Level fine, Level coarse, ivec3 parent) {
  uint faces = facesAt(coarse.size, coarse.firstQuad, parent);
  float sum = 0.0;
  for (int corner = 0; corner < 8; ++corner) {
    ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
    ivec3 child = 2 * parent + offset;
    if (!inside(child, fine.size)) continue;
    float kept = SYMMETRIC ? 1.0 - dot(neighbourShares(fine, child, faces), vec3(1.0)) : 1.0;
    sum += kept * volumeOf(fine, child) * fineResidual(fine, child);
    [[unroll]] for (int axis = 0; SYMMETRIC && axis < 3; ++axis) {
      ivec3 cousin = child + (2 * offset - 1) * unitAlong(axis);
      if (!inside(cousin, fine.size)) continue;
      int adoption = adoptionAxis(facesAt(fine.size, fine.firstQuad, cousin));
      float share = blocks(faces, 2 * axis + offset[axis]) ? 0.0 : neighbourShare(fine, axis, cousin[axis]);
      if (adoption >= 0) share = float(adoption == axis);
      sum += share * volumeOf(fine, cousin) * fineResidual(fine, cousin);
    }
  }
  return coarseRhs(coarse, parent, sum);
}
#endif

#endif
