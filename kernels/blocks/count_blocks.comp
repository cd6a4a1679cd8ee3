// How many blocks of each chunk are wanted.
#version 460
#include "lib/chunks.glsl"

void main() {
  uint count = sumOverThreads(countOwn(), GROUP_THREADS);
  if (gl_LocalInvocationIndex == 0u) needs[countIndex(gl_WorkGroupID.x)] = count;
}
