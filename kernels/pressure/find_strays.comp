// Finds the children of each coarse cell that solids cut off from the largest group among them.
#version 460
#include "lib/children.glsl"

uint connectedWith(uint group, Children children) {
  for (uint before = 0u; group != before;) {
    before = group;
    [[unroll]] for (int axis = 0; axis < 3; ++axis) {
      uint links = children.open[2 * axis + 1] & LOW_CHILDREN[axis];
      group |= (group & links) << (1 << axis) | group >> (1 << axis) & links;
    }
  }
  return group;
}

uint byteOf(Level coarse, ivec3 parent) {
  Children children = childrenOf(parent);
  if ((children.open[1] & children.open[3] & children.open[5]) == 0xFFu) return 0u;
  uint largest = 0u;
  for (uint left = children.fluid; left != 0u;) {
    uint group = connectedWith(1u << findLSB(left), children);
    if (bitCount(group) > bitCount(largest)) largest = group;
    left &= ~group;
  }
  return children.fluid & ~largest;
}

void main() {
  int index;
  uint quad;
  if (computeQuad(coarser(solver.level), index, quad)) strayQuads[index] = quad;
}
