// The soot density alone, at the shadow's resolution. The march reads it many times, and in this
// form it takes a quarter of the cache or less.
// permute: field
#version 460
#include "lib/shadow.glsl"

void main() {
  bool sameGrid = textureSize(source, 0) == shadow.size;
  float density[CELLS];
  FOR_EACH_OWN(i) {
    density[i] = sameGrid ? fetchClamped(source, ownCell(i), shadow.size).w
                          : filtered(source, placeOf(ownCell(i))).w;
  }
  FOR_EACH_OWN(i) store(ownCell(i), density[i]);
}
