// Fills the next coarser level of the `faces` buffer. A coarse face is open if any fine face in it
// is. That errs towards corrections that are too small, so a plain V-cycle stays stable.
//
// For mgpcg the faces of strays do not count, so a thin wall survives on every level.
#version 460
#include "lib/children.glsl"

uint straysOf(Level coarse, ivec3 parent) {
  if (!SYMMETRIC || !inside(parent, coarse.size)) return 0u;
  uint index = packedIndex(coarse.size, parent);
  return strayQuads[index >> 2] >> 8u * (index & 3u) & 0xFFu;
}

// Writes adoptionAxis(). Other threads read other bytes of these words at the same time.
void adopt(ivec3 parent, uint strays, int axis) {
  Level fine = solver.level;
  for (; strays != 0u; strays &= strays - 1u) {
    ivec3 child = childOf(parent, findLSB(strays));
    if (!inside(child, fine.size)) continue;
    uint index = packedIndex(fine.size, child);
    atomicOr(faceQuads[uint(fine.firstQuad) + (index >> 2)], uint(axis + 1) << 6 << 8u * (index & 3u));
  }
}

uint byteOf(Level coarse, ivec3 parent) {
  Children children = childrenOf(parent);
  if (children.fluid == 0u) return SOLID_CELL;
  uint strays = straysOf(coarse, parent);
  uint homeless = strays;
  uint faces = 0u;
  [[unroll]] for (int face = 0; face < 6; ++face) {
    int axis = face >> 1;
    bool up = (face & 1) == 1;
    ivec3 next = parent + (up ? 1 : -1) * unitAlong(axis);
    uint beyond = straysOf(coarse, next);
    uint linked = children.open[face] & (up ? ~LOW_CHILDREN[axis] & ~(beyond << (1 << axis))
                                            : LOW_CHILDREN[axis] & ~(beyond >> (1 << axis)));
    faces |= uint((linked & ~strays) == 0u) << face;
    if (!inside(next, coarse.size)) continue;
    adopt(parent, homeless & linked, axis);
    homeless &= ~linked;
  }
  return faces;
}

void main() {
  Level coarse = coarser(solver.level);
  int index;
  uint quad;
  if (computeQuad(coarse, index, quad)) faceQuads[coarse.firstQuad + index] = quad;
}
