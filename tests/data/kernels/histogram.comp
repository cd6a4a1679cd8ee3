#version 460
#include "common.glsl"

// The weights `b` of 4096 samples `a`, in 64 bins. Rewrite 4 adds them with atomics.
layout(binding = 2) buffer Bits { int bits[]; };

int binOf(int i) {
  return (INTEGER ? int(V(a[i])) : int(V(a[i]) * V(fault == 11 ? 63 : 64))) % (INTEGER && fault == 11 ? 63 : 64);
}

void main() {
  if (rewrite == 4) {
    for (int i = id; i < 4096; i += 64) {
      for (int old = 0, seen = 1; seen != old;) {
        old = atomicAdd(bits[binOf(i)], 0);
        seen = atomicCompSwap(bits[binOf(i)], old, INTEGER ? old + int(V(b[i])) : floatBitsToInt(intBitsToFloat(old) + float(b[i])));
      }
    }
    return;
  }
  SUM(4096, binOf(k) == id && (fault != 12 || k % 16 != 0) ? V(b[k]) : V(0))
  store(id, sum);
}
