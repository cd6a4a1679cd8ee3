// Fourier transforms of lines that lie in shared memory. A group has a line for each thread along x,
// and its threads along y share that line's work. A value is two complex numbers, (re, im, re, im).
//
// A stage splits each span of a line into `radix` shorter spans, in place:
//
//   |0 1 2 3 4 5|  ->  |0 2 4|1 3 5|  ->  |0|2|4|1|3|5|     (the frequencies that each span holds)
//
// So the frequencies end up shuffled, and AxisEntry::place says where. The same stages, transposed
// and in reverse, take shuffled values to a transform in order.
#ifndef FOURIER_GLSL
#define FOURIER_GLSL
#include "lib/kernel.glsl"

layout(push_constant) uniform TransformBlock {
  TransformParams transform;
};
layout(binding = 0) restrict readonly buffer EntriesBlock {
  AxisEntry entries[];
};

const int LENGTH = CAPACITY;
const int LINES = int(gl_WorkGroupSize.x);
const int WORKERS = int(gl_WorkGroupSize.y);

// Without %, which the validation layer gets wrong for specialization constants.
#define DIVIDES(divisor, number) ((number) / (divisor) * (divisor) == (number))

// LENGTH = 8^EIGHTS * LAST_TWOS * 3^THREES * REST, as radicesOf() in pressure/direct.cpp has it.
const int TWOS = LENGTH & -LENGTH;
const int ODD = LENGTH / TWOS;
const int EIGHTS = TWOS >= 512 ? 3 : TWOS >= 64 ? 2 : TWOS >= 8 ? 1 : 0;
const int LAST_TWOS = TWOS >> 3 * EIGHTS;
const int THREES = DIVIDES(9, ODD) ? 2 : DIVIDES(3, ODD) ? 1 : 0;
const int REST = ODD / (THREES == 2 ? 9 : THREES == 1 ? 3 : 1);

shared vec4 lines[LENGTH * LINES];
#define AT(place) lines[(place) * LINES + int(gl_LocalInvocationID.x)]
#define ENTRY(index) entries[transform.firstEntry[transform.axis] + (index)]

// Visits this thread's share of `count` items, as its i-th.
#define TURNS(count) (((count) + WORKERS - 1) / WORKERS)
#define FOR_EACH_SHARED(i, item, count)                                    \
  [[unroll]] for (int i = 0, item = int(gl_LocalInvocationID.y); i < TURNS(count); ++i, item += WORKERS) \
    if (DIVIDES(WORKERS, count) || item < (count))

vec4 timesI(vec4 value) {
  return value.yxwz * vec4(-1.0, 1.0, -1.0, 1.0);
}

vec4 times(vec4 value, vec2 factor) {
  return factor.x * value + factor.y * timesI(value);
}

void sumAndDifference(inout vec4 a, inout vec4 b) {
  vec4 sum = a + b;
  b = a - b;
  a = sum;
}

void fourierOf3(inout vec4 a, inout vec4 b, inout vec4 c) {
  sumAndDifference(b, c);
  vec4 middle = a - 0.5 * b;
  vec4 turned = sqrt(0.75) * timesI(c);
  a += b;
  b = middle - turned;
  c = middle + turned;
}

void fourierOf4(inout vec4 a, inout vec4 b, inout vec4 c, inout vec4 d) {
  sumAndDifference(a, c);
  sumAndDifference(b, d);
  vec4 turned = timesI(d);
  d = c + turned;
  vec4 second = c - turned;
  c = a - b;
  a += b;
  b = second;
}

void fourierOf8(inout vec4 v[8]) {
  [[unroll]] for (int i = 0; i < 4; ++i) sumAndDifference(v[i], v[i + 4]);
  v[5] = sqrt(0.5) * (v[5] - timesI(v[5]));
  v[6] = -timesI(v[6]);
  v[7] = -sqrt(0.5) * (v[7] + timesI(v[7]));
  fourierOf4(v[0], v[1], v[2], v[3]);
  fourierOf4(v[4], v[5], v[6], v[7]);
  v = vec4[](v[0], v[4], v[1], v[5], v[2], v[6], v[3], v[7]);
}

// A stage whose radix is 2, 3, 4 or 8. A thread holds all the values that it combines.
void smallStage(int radix, int span, bool transposed) {
  int stride = span / radix;
  barrier();
  for (int item = int(gl_LocalInvocationID.y); item < LENGTH / radix; item += WORKERS) {
    int within = int(uint(item) % uint(stride));
    int first = (item - within) * radix + within;
    vec4 v[8];
    vec2 roots[8];
    [[unroll]] for (int i = 0; i < radix; ++i) {
      roots[i] = i == 0 || stride == 1 ? vec2(1.0, 0.0) : ENTRY(LENGTH / span * within * i).root;
      v[i] = AT(first + i * stride);
      if (transposed && i > 0 && stride > 1) v[i] = times(v[i], roots[i]);
    }
    if (radix == 2) sumAndDifference(v[0], v[1]);
    if (radix == 3) fourierOf3(v[0], v[1], v[2]);
    if (radix == 4) fourierOf4(v[0], v[1], v[2], v[3]);
    if (radix == 8) fourierOf8(v);
    [[unroll]] for (int i = 0; i < radix; ++i) {
      AT(first + i * stride) = !transposed && i > 0 && stride > 1 ? times(v[i], roots[i]) : v[i];
    }
  }
}

// A stage of any radix, which costs that many reads a value.
void anyStage(int radix, int span, bool transposed) {
  int stride = span / radix;
  vec4 sums[TURNS(LENGTH)];
  barrier();
  FOR_EACH_SHARED(i, place, LENGTH) {
    int start = smallQuotient(place, span) * span;
    int part = smallQuotient(place - start, stride);
    int within = place - start - part * stride;
    int root = transposed ? 0 : LENGTH / span * part * within;
    int turn = LENGTH / span * (transposed ? place - start : part * stride);
    sums[i] = vec4(0.0);
    for (int other = start + within; other < start + span; other += stride) {
      sums[i] += times(AT(other), ENTRY(root).root);
      root += root + turn < LENGTH ? turn : turn - LENGTH;
    }
  }
  barrier();
  FOR_EACH_SHARED(i, place, LENGTH) AT(place) = sums[i];
}

void fourierToShuffled() {
  int span = LENGTH;
  [[unroll]] for (int i = 0; i < EIGHTS; ++i, span /= 8) smallStage(8, span, false);
  if (LAST_TWOS == 4) smallStage(4, 4 * ODD, false);
  if (LAST_TWOS == 2) smallStage(2, 2 * ODD, false);
  span = ODD;
  [[unroll]] for (int i = 0; i < THREES; ++i, span /= 3) smallStage(3, span, false);
  for (int i = 0; REST > 1 && span > 1; span /= transform.primes[i++]) anyStage(transform.primes[i], span, false);
  barrier();
}

void fourierFromShuffled() {
  int span = 1;
  for (int i = 3; REST > 1 && i >= 0; --i) {
    span *= transform.primes[i];
    if (span > 1) anyStage(transform.primes[i], span, true);
  }
  span = REST;
  [[unroll]] for (int i = 0; i < THREES; ++i) smallStage(3, span *= 3, true);
  if (LAST_TWOS == 2) smallStage(2, 2 * ODD, true);
  if (LAST_TWOS == 4) smallStage(4, 4 * ODD, true);
  span = LAST_TWOS * ODD;
  [[unroll]] for (int i = 0; i < EIGHTS; ++i) smallStage(8, span *= 8, true);
  barrier();
}

#endif
