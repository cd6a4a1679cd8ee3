// The soot density alone, at the shadow's resolution. The march reads it many times, and in this
// form it takes a quarter of the cache or less.
// permute: field storage
#version 460
#include "lib/shadow.glsl"

void main() {
  if (!enterBlock()) return;
#if SPARSE
  bool sameGrid = sourceLayout.size == shadow.size;
#else
  bool sameGrid = textureSize(source, 0) == shadow.size;
#endif
  float density[CELLS];
  FOR_EACH_OWN(i) {
    density[i] = sameGrid ? fetchStored(SOURCE, source, storedCell(i), shadow.size).w
                          : filteredStored(SOURCE, source, placeOf(storedCell(i))).w;
  }
  FOR_EACH_OWN(i) store(storedCell(i), density[i]);
}
