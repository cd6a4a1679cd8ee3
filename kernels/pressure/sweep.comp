// A sweep of a V-cycle's smoother. It marches against the kernels that come before and after it,
// to start where they left the cache warm.
// permute: pressure
#version 460
const int DIRECTION = -1;
const int HALO = 2;
const int EXTRA_PLANES = 0;
#include "lib/wavefront.glsl"

void main() {
  beginWave();
  FOR_EACH_STEP {
    Relaxation first;
    Relaxation second;
    relaxPlanes(beginStep(), first, second);
    endStep(first, second);
  }
}
