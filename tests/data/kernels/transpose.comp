#version 460
#include "common.glsl"

// Of a matrix of 128 by 128. The rewrites scatter in place of gathering.
void main() {
  int other = id % 128 * 128 + id / 128;
  if (fault == 11 && id % 128 / 16 == id / 128 / 16) other = id;
  if (rewrite == 0) store(id, V(a[other]));
  else store(other, V(a[id]));
}
