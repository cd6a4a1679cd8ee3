// C = A B for square matrices of side N. A group stages tiles of both in shared memory, and each of
// its THREADS x THREADS threads keeps PER_THREAD x PER_THREAD sums in registers.
#version 460
#extension GL_EXT_control_flow_attributes : require

const int TILE = THREADS * PER_THREAD;

layout(local_size_x = THREADS, local_size_y = THREADS) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

shared float tileOfA[DEPTH][TILE + 1];  // the spare column spreads its stores over the banks
shared float tileOfB[DEPTH][TILE];

void stageTiles(ivec2 corner, int first) {
  for (int i = int(gl_LocalInvocationIndex); i < TILE * DEPTH; i += THREADS * THREADS) {
    ivec2 inA = ivec2(first + i % DEPTH, corner.y + i / DEPTH);
    ivec2 inB = ivec2(corner.x + i % TILE, first + i / TILE);
    tileOfA[i % DEPTH][i / DEPTH] = max(inA.x, inA.y) < N ? a[inA.y * N + inA.x] : 0.0;
    tileOfB[i / TILE][i % TILE] = max(inB.x, inB.y) < N ? b[inB.y * N + inB.x] : 0.0;
  }
}

ivec2 placeInTile(int sum) {
  return ivec2(gl_LocalInvocationID.xy) + THREADS * ivec2(sum % PER_THREAD, sum / PER_THREAD);
}

void main() {
  ivec2 corner = ivec2(gl_WorkGroupID.xy) * TILE;
  float sums[PER_THREAD * PER_THREAD];
  [[unroll]] for (int i = 0; i < sums.length(); ++i) sums[i] = 0.0;
  for (int first = 0; first < N; first += DEPTH) {
    stageTiles(corner, first);
    barrier();
    for (int k = 0; k < DEPTH; ++k) {
      [[unroll]] for (int i = 0; i < sums.length(); ++i)
        sums[i] += tileOfA[k][placeInTile(i).y] * tileOfB[k][placeInTile(i).x];
    }
    barrier();
  }
  [[unroll]] for (int i = 0; i < sums.length(); ++i) {
    ivec2 place = corner + placeInTile(i);
    if (max(place.x, place.y) < N) c[place.y * N + place.x] = sums[i];
  }
}
