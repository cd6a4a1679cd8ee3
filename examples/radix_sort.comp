// A stable sort of 32-bit keys by one digit of 4 bits, in three kernels. radix_sort.json runs them
// for each of the eight digits, from the lowest.
//
// Each group owns a tile of keys, and each of its threads PER_THREAD neighbours among those.
#version 450

#ifndef GROUP
#define GROUP 128
#endif
#ifndef PER_THREAD
#define PER_THREAD 8
#endif
#define DIGITS 16

layout(local_size_x = GROUP) in;
layout(push_constant) uniform Push { uint n; uint tiles; uint shift; };
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Sorted { uint sorted[]; };
// An entry for each digit and tile. It is first a count, and then the place of the first such key.
layout(binding = 2) buffer Places { uint places[]; };

shared uint counts[DIGITS * GROUP];  // by digit and thread
shared uint sums[GROUP];

uint digitOf(uint key) {
  return (key >> shift) % DIGITS;
}

// The sum of the values of the threads before this one.
uint sumBefore(uint value) {
  const uint thread = gl_LocalInvocationID.x;
  sums[thread] = value;
  for (uint reach = 1; reach < GROUP; reach *= 2) {
    barrier();
    const uint earlier = thread >= reach ? sums[thread - reach] : 0;
    barrier();
    sums[thread] += earlier;
  }
  return sums[thread] - value;
}

void count() {
  const uint thread = gl_LocalInvocationID.x;
  if (thread < DIGITS) counts[thread] = 0;
  barrier();
  const uint first = gl_WorkGroupID.x * GROUP * PER_THREAD;
  for (uint i = first + thread; i < min(first + GROUP * PER_THREAD, n); i += GROUP)
    atomicAdd(counts[digitOf(keys[i])], 1);
  barrier();
  if (thread < DIGITS) places[thread * tiles + gl_WorkGroupID.x] = counts[thread];
}

// One group turns all the counts into places.
void scan() {
  const uint share = (DIGITS * tiles + GROUP - 1) / GROUP;
  const uint first = gl_LocalInvocationID.x * share;
  const uint end = min(first + share, DIGITS * tiles);
  uint sum = 0;
  for (uint i = first; i < end; ++i) sum += places[i];
  uint place = sumBefore(sum);
  for (uint i = first; i < end; ++i) {
    const uint found = places[i];
    places[i] = place;
    place += found;
  }
}

void scatter() {
  const uint thread = gl_LocalInvocationID.x;
  const uint first = gl_GlobalInvocationID.x * PER_THREAD;
  const uint end = min(first + PER_THREAD, n);
  for (uint digit = 0; digit < DIGITS; ++digit) counts[digit * GROUP + thread] = 0;
  for (uint i = first; i < end; ++i) ++counts[digitOf(keys[i]) * GROUP + thread];
  barrier();
  // A thread for each digit finds where the keys of each of the others start.
  if (thread < DIGITS) {
    uint place = places[thread * tiles + gl_WorkGroupID.x];
    for (uint i = thread * GROUP; i < (thread + 1) * GROUP; ++i) {
      const uint found = counts[i];
      counts[i] = place;
      place += found;
    }
  }
  barrier();
  for (uint i = first; i < end; ++i) sorted[counts[digitOf(keys[i]) * GROUP + thread]++] = keys[i];
}
