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

// LENGTH = 8^EIGHTS * LAST_TWOS * 3^THREES * 5^FIVES * 7^SEVENS * REST, as radicesOf() in
// pressure/direct.cpp has it.
const int TWOS = LENGTH & -LENGTH;
const int ODD = LENGTH / TWOS;
const int EIGHTS = TWOS >= 512 ? 3 : TWOS >= 64 ? 2 : TWOS >= 8 ? 1 : 0;
const int LAST_TWOS = TWOS >> 3 * EIGHTS;
#define POWER_IN_ODD(p) \
  (DIVIDES(p * p * p * p, ODD) ? 4 : DIVIDES(p * p * p, ODD) ? 3 : DIVIDES(p * p, ODD) ? 2 : DIVIDES(p, ODD) ? 1 : 0)
#define RAISED(p, power) (power == 4 ? p * p * p * p : power == 3 ? p * p * p : power == 2 ? p * p : power == 1 ? p : 1)
const int THREES = POWER_IN_ODD(3);
const int FIVES = POWER_IN_ODD(5);
const int SEVENS = POWER_IN_ODD(7);
const int REST = ODD / (RAISED(3, THREES) * RAISED(5, FIVES) * RAISED(7, SEVENS));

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

// The cosine and the sine of each multiple of a third, a fifth and a seventh of a turn.
#define ROOT(i, radix) vec2(cos(6.283185307179586 * i / radix), sin(6.283185307179586 * i / radix))
#define ROOTS(radix) \
  {ROOT(0, radix), ROOT(1, radix), ROOT(2, radix), ROOT(3, radix), ROOT(4, radix), ROOT(5, radix), ROOT(6, radix)}
const vec2 ODD_ROOTS[3][7] = {ROOTS(3), ROOTS(5), ROOTS(7)};

// For a radix of 3, 5 or 7. Opposite values share their cosines and their sines, and so do opposite
// frequencies.
void fourierOfOdd(int radix, inout vec4 v[8]) {
  vec4 pairs[8] = v;
  [[unroll]] for (int i = 1; i <= radix / 2; ++i) {
    sumAndDifference(pairs[i], pairs[radix - i]);
    v[0] += pairs[i];
  }
  [[unroll]] for (int frequency = 1; frequency <= radix / 2; ++frequency) {
    vec4 even = pairs[0];
    vec4 odd = vec4(0.0);
    [[unroll]] for (int i = 1; i <= radix / 2; ++i) {
      vec2 root = ODD_ROOTS[radix / 2 - 1][i * frequency % radix];
      even += root.x * pairs[i];
      odd += root.y * pairs[radix - i];
    }
    v[frequency] = even - timesI(odd);
    v[radix - frequency] = even + timesI(odd);
  }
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

// A stage whose radix is 8 at most. A thread holds all the values that it combines.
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
    if (radix % 2 == 1) fourierOfOdd(radix, v);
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
  [[unroll]] for (int i = 0; i < FIVES; ++i, span /= 5) smallStage(5, span, false);
  [[unroll]] for (int i = 0; i < SEVENS; ++i, span /= 7) smallStage(7, span, false);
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
  [[unroll]] for (int i = 0; i < SEVENS; ++i) smallStage(7, span *= 7, true);
  [[unroll]] for (int i = 0; i < FIVES; ++i) smallStage(5, span *= 5, true);
  [[unroll]] for (int i = 0; i < THREES; ++i) smallStage(3, span *= 3, true);
  if (LAST_TWOS == 2) smallStage(2, 2 * ODD, true);
  if (LAST_TWOS == 4) smallStage(4, 4 * ODD, true);
  span = LAST_TWOS * ODD;
  [[unroll]] for (int i = 0; i < EIGHTS; ++i) smallStage(8, span *= 8, true);
  barrier();
}

#endif
