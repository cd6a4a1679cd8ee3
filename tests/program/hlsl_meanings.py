"""What HLSL means in Direct3D. A model worked the values out from the language's rules. No compiler of Microsoft's has confirmed them.

Each row is an expression, or statements that end with one, and its value. F, I and U give a float, an int and a uint. They are
compiled once as constants and once as values from a buffer, since a compiler folds the first with code of its own.
"""

import math

DECLARATIONS = """
StructuredBuffer<float3> points;
ByteAddressBuffer bytes;
RWByteAddressBuffer words;
RWStructuredBuffer<uint> counts;
RWStructuredBuffer<int> signedCounts;
groupshared uint sharedCount;
static float total;
static int zeros[3];
static const float period = 2.5;
static const float2x2 left = {1, 2, 3, 4};
static const float2x2 right = float2x2(5, 6, 7, 8);
struct Pair { float a; int2 b; };
float runningSum(float v) { static float sum; sum += v; return sum; }
float firstSeen(float v) { static const float first = v; return first; }
int countFrom(int start) { static int next = start, step = 2; next += step; return next; }
float tableAt(int i) { static const int n = 3; static const float table[n] = {4, 5, 6}; return table[i]; }
uint2 nextPair() { static uint calls; calls++; return uint2(calls, calls); }
void twice(inout float x) { x *= 2; }
void split(float x, out int whole, out float rest) { whole = x; rest = x - whole; }
float scaled(float x, float by = 3) { return x * by; }
int truncated(int x) { return x; }
void put(RWStructuredBuffer<uint> b, uint i) { b[i] = 41; }
float lengthOf(StructuredBuffer<float3> b) { uint n, stride; b.GetDimensions(n, stride); return n * stride; }
static const float nine = scaled(3), ten = nine + 1;
static const float norm = dot(float2(3, 4), float2(3, 4)), rest = 7 % period;
static float2x2 twos = (float2x2)2;
static uint seed = 1;
uint drawn() { return seed++; }
static uint firstDrawn = drawn(), afterFirst = seed;
uint advance(inout uint state) { state = 3 * state + 1; return state; }
int product(int a, int b) { return a * b; }
float3 mul(float4 turn, float3 v) { return turn.w * v; }
struct Signed { float v; float sign() { return 7; } };
typedef float2x2 Square;
static const Square upper = {1, 2, 3, 4};
static const float2 limits = float2(1, 5);
static const uint width = (uint)(period * 2 - 1), height = (int)period % 3 + sign(3);
float hidden(StructuredBuffer<float3> limits) { int n = 0, period = 3; while (period-- > 0) n++; return n + limits[0].y; }
float digits(float2 v) { return 10 * v.x + v.y; }
float digits(float3 v) { return 100 * v.x + 10 * v.y + v.z; }
float digits(float4 v) { return 1000 * v.x + 100 * v.y + 10 * v.z + v.w; }
"""
M = "float2x2 m = float2x2(F(1), 2, 3, 4), n = float2x2(F(5), 6, 7, 8); "

OPERATORS = [
    ("I(-7) % I(4)", -3), ("I(7) % I(-4)", 3), ("I(-7) / I(2)", -3), ("U(7) % U(4)", 3), ("(int2(I(-7), 5) % 4).x", -3),
    ("F(-5.5) % F(2)", -1.5), ("F(5.5) % F(-2)", 1.5), ("F(7) % period", 2), ("period * 3 % 2", 1.5), ("I(7) % 2.5", 2),
    ("float x = F(-5.5); x %= 2; x", -1.5), ("int i = I(-7); i %= 4; i", -3),
    ("int i = I(10); i *= 0.5; i", 5), ("int i = I(10); i /= 0.5; i", 20), ("int i = I(3); i -= 0.5; i", 2),
    ("int2 i = I(10); i.y *= true ? 1.5 : 2; i.y", 15), ("float a[2] = {1, 2}; int k = 0; a[k++] += F(4); a[0] + k", 6),
    ("float a = F(1), b = F(2); a += b *= 3; a", 7), ("float a = F(1); if (a > 0) a += 2; else a -= 2; a", 3),
    ("bool b = F(1) > 2; b |= !b; b", 1), ("bool b = F(1) > 0; b &= 2; b", 0), ("uint u = U(6); u ^= 3; u", 5),
    ("U(1) << U(33)", 2), ("I(-8) >> I(1)", -4), ("U(16) >> U(36)", 1), ("U(3) << I(-31)", 6),
    ("I(-1) < U(1)", 0), ("0xFFFFFFFF / U(2) == 0x7FFFFFFF", 1), ("F(1) * 4294967295", 2 ** 32), ("0x80000000 >> I(31)", 1),
    ("~U(0) >> 28", 15), ("I(6) & 3 | 8 ^ 1", 11), ("!F(0.5)", 0), ("F(0.5) && I(2)", 1), ("-U(1) >> 31", 1),
    ("digits(float2(F(1), 5) > 2 ? float2(1, 2) : float2(3, 4))", 32), ("digits((float2)(float2(F(1), 2) == float2(1, 3)))", 10),
    ("int k = I(0); bool b = k > 0 && ++k > 0; k", 1), ("(F(1) > 0) + (F(2) > 0)", 2), ("I(7) / 2 * F(2)", 6),
    ("int k = I(1); int j = k++; 10 * j + k", 12), ("int r = 0; switch (I(5) % 3) { case 4 % 2: r = 1; break; case 2: r = 2; break; } r", 2),
    ("int sum = 0; [loop] for (int at = I(0); at < 2; at++) {} for (at += 1; at < 5; at++) sum += at; sum", 7),
    ("float3 v = F(1); v.zx = float2(7, 8); digits(v)", 817), ("digits(F(3).xxx)", 333), ("digits(2.0.xx + 1.xx)", 33),
]

CONVERSIONS = [
    ("(int)F(-2.7)", -2), ("(uint)F(2.7)", 2), ("(uint)F(-2.7)", 0), ("(bool)F(0.25)", 1), ("(float)U(4000000000)", 4e9),
    ("(uint)I(-1) >> 28", 15), ("truncated(F(2.9))", 2), ("digits((float2)float4(F(1), 2, 3, 4))", 12),
    ("float2 v = float3(F(1), 2, 3); digits(v)", 12), ("float x = float3(F(4), 2, 3); x", 4),
    ("digits(float2(F(1), 2) + float3(1, 1, 1))", 23), ("Pair p = (Pair)I(2); p.a + p.b.y", 4), ("Pair p = {F(1), {2, 3}}; p.b.y", 3),
    ("float2 a[] = {1, 2, 3, 4}; a[I(1)].x", 3), ("float x = F(4); float a[2][2] = {1, 2, 3, x}; a[1][1]", 4),
    ("asuint(F(1)) >> 23", 127), ("asint(F(-2)) >> 30", -1), ("asfloat(U(0x40400000))", 3), ("asfloat(I(0x40400000))", 3),
    ("asuint(I(-1)) >> 31", 1), ("f32tof16(F(1))", 0x3C00), ("f16tof32(U(0x1234C000))", -2), ("f32tof16(float2(F(1), 2)).y", 0x4000),
    ("f16tof32(uint2(U(0), 0x3C00)).y", 1), ("(half)F(1.0001)", 1.0001), ("float x = F(2); twice(x); x", 4),
    ("int whole; float rest; split(F(2.5), whole, rest); whole + 2 * rest", 3), ("scaled(F(2))", 6), ("(double)F(1) / 4", 0.25),
]

MATRICES = [
    (M + "(m * n)[0][1]", 12), (M + "m *= n; m[1][0]", 21), ("(left * right)[1][0]", 21), ("mul(left, right)[1][0]", 43),
    ("(float2x2(1, 2, 3, 4) * float2x2(5, 6, 7, 8))[0][1]", 12), (M + "mul(m, n)[0][1]", 22), (M + "mul(m * n, n)[0][0]", 109),
    (M + "digits(mul(m, float2(1, 0)))", 13), (M + "digits(mul(float2(1, 0), m))", 12), (M + "mul(2.0, m)[1][0]", 6),
    ("mul(float2(F(1), 2), float2(3, 4))", 11), ("mul(F(2), 3.0)", 6), (M + "(n / m)[0][1]", 3), (M + "(m + 1)[0][1]", 3),
    (M + "(-m - n)[1][1]", -12), (M + "(n % m)[1][0]", 1), (M + "m._m01", 2), (M + "m._21", 3), (M + "digits(m._m00_m10)", 13),
    (M + "transpose(m)[0][1]", 3), (M + "determinant(m)", -2), ("((float2x2)F(3))[0][1]", 3), ("float2x2 m = F(3); m[1][0]", 3),
    ("float3x3 m = {F(1), 2, 3, 4, 5, 6, 7, 8, 9}; ((float2x2)m)[1][1]", 5), ("((float2x2)float4(F(1), 2, 3, 4))[0][1]", 2),
    ("float2x3 m = float2x3(float3(F(1), 2, 3), float3(4, 5, 6)); digits(mul(m, float3(0, 0, 1)))", 36),
    ("float2x3 m = {F(1), 2, 3, 4, 5, 6}; mul(m, transpose(m))[0][1]", 32), (M + "m[0] = float2(8, 9); m._12", 9),
    (M + "abs(-m)[0][1]", 2), (M + "lerp(m, n, 0.5)[0][1]", 4), (M + "mad(m, n, m)[0][1]", 14), (M + "max(m, 2.5)[0][1]", 2.5),
    ("float4x4 m = F(1); digits(mul((float3x3)m, float3(1, 1, 0)))", 222), ("mul(int2(I(1), 2), int2(3, 4))", 11),
]

INTRINSICS = [
    ("abs(I(-3))", 3), ("abs(F(-2.5))", 2.5), ("abs(U(4000000000))", 4e9), ("acos(F(0.5))", math.acos(0.5)), ("asin(F(0.5))", math.asin(0.5)),
    ("all(float2(F(1), 0))", 0), ("any(int2(I(0), 3))", 1), ("all(F(2))", 1), ("atan(F(2))", math.atan(2)), ("atan2(F(1), F(-2))", math.atan2(1, -2)),
    ("ceil(F(-1.5))", -1), ("clamp(F(5), 1, 2)", 2), ("clamp(I(-5), -2, 2)", -2), ("clamp(U(5), 1, 2)", 2), ("clamp(I(1), 1.5, 2)", 1.5),
    ("cos(F(1))", math.cos(1)), ("cosh(F(1))", math.cosh(1)), ("countbits(U(0xF0F1))", 9), ("countbits(I(-1))", 32),
    ("digits(cross(float3(F(1), 0, 0), float3(0, 1, 0)))", 1), ("D3DCOLORtoUBYTE4(float4(F(1), 0, 0.5, 0)).x", 127),
    ("degrees(F(1))", math.degrees(1)), ("distance(float2(F(1), 1), float2(4, 5))", 5), ("distance(F(1), F(4))", 3),
    ("dot(float3(F(1), 2, 3), 2)", 12), ("dot(int2(I(1), 2), int2(3, 4)) / 2", 5), ("dot(uint2(U(16777217), 0), uint2(1, 0)) % 2", 1),
    ("dot(F(2), F(3))", 6), ("digits(dst(float4(F(9), 2, 3, 9), float4(9, 4, 9, 5)))", 1835), ("exp(F(1))", math.e), ("exp2(I(3))", 8),
    ("faceforward(float2(F(1), 2), float2(1, 0), float2(1, 0)).y", -2), ("firstbithigh(U(0x90))", 7), ("firstbithigh(I(-9))", 3),
    ("firstbithigh(U(0)) == 0xFFFFFFFF", 1), ("firstbitlow(U(0x90))", 4), ("floor(F(-1.5))", -2), ("floor(I(3)) / 2", 1.5),
    ("fmod(F(-5.5), F(3))", -2.5), ("fmod(F(5.5), F(-3))", 2.5), ("fmod(I(7), I(2)) / 2", 0.5), ("fmod(float2(F(-4), 1), 3).x", -1),
    ("frac(F(-1.25))", 0.75), ("float e; float m = frexp(F(12), e); m + e", 4.75), ("isfinite(F(1))", 1), ("isinf(asfloat(U(0x7F800000)))", 1),
    ("isnan(asfloat(U(0x7FC00000)))", 1), ("isfinite(asfloat(U(0x7FC00000)))", 0), ("ldexp(F(3), F(2))", 12), ("ldexp(F(1), 0.5)", 2 ** 0.5),
    ("length(float2(F(3), 4))", 5), ("length(F(-3))", 3), ("lerp(F(2), 4, 0.25)", 2.5), ("lerp(I(2), 4, 0.25)", 2.5), ("lerp(F(2), 4, true)", 4),
    ("digits(lerp(float2(F(0), 2), 4, 0.5))", 23), ("digits(lit(F(2), F(3), F(2)))", 1291), ("digits(lit(F(-2), F(3), F(2)))", 1001),
    ("log(F(2))", math.log(2)), ("log10(F(1000))", 3), ("log2(I(8))", 3), ("mad(F(2), 3, 0.5)", 6.5), ("mad(I(2), 3, 1) / 2", 3),
    ("mad(U(2), U(3), U(1))", 7), ("max(I(-1), 0.5)", 0.5), ("max(I(-1), U(1)) >> 31", 1), ("min(U(3), 2)", 2), ("min(I(-3), 2)", -3),
    ("max(asfloat(U(0x7FC00000)), 2)", 2), ("min(2, asfloat(U(0x7FC00000)))", 2), ("saturate(asfloat(U(0x7FC00000)))", 0),
    ("float whole; float rest = modf(F(-2.25), whole); 10 * whole + rest", -20.25), ("normalize(float2(F(3), 4)).y", 0.8),
    ("pow(F(2), F(0.5))", 2 ** 0.5), ("pow(F(-3), 2)", 9), ("pow(float2(F(-2), 1), 3).x", -8), ("pow(I(2), I(3))", 8),
    ("radians(F(90))", math.pi / 2),
    ("rcp(F(4))", 0.25), ("rcp(float2(F(4), 2)).y", 0.5), ("reflect(float2(F(1), -1), float2(0, 1)).y", 1),
    ("refract(float2(F(0.6), -0.8), float2(0, 1), 0.5).x", 0.3), ("reversebits(U(1)) >> 28", 8), ("round(F(2.5))", 2), ("round(F(-3.5))", -4),
    ("rsqrt(F(4))", 0.5), ("saturate(F(1.5))", 1), ("saturate(I(-2))", 0), ("sign(F(-3)) / 2", 0), ("sign(I(-3))", -1), ("sign(U(4000000000))", 1),
    ("sign(float2(F(0), -2)).y", -1), ("sin(F(1))", math.sin(1)), ("float s, c; sincos(F(1), s, c); s + 2 * c", math.sin(1) + 2 * math.cos(1)),
    ("float s = F(1), c; sincos(s, s, c); c", math.cos(1)), ("sinh(F(1))", math.sinh(1)), ("smoothstep(0, 4, F(1))", 0.15625),
    ("smoothstep(F(4), F(0), F(1))", 0.84375), ("sqrt(I(9))", 3), ("step(F(2), F(2))", 1), ("step(F(2), F(1))", 0), ("step(I(1), I(2)) / 2", 0.5),
    ("tan(F(1))", math.tan(1)), ("tanh(F(1))", math.tanh(1)), ("tanh(F(100))", 1), ("trunc(F(-2.7))", -2),
    ("digits(select(float2(F(1), 5) > 2, float2(1, 2), 3))", 32), ("and(F(1) > 0, F(1) > 2)", 0), ("or(F(1) > 0, F(1) > 2)", 1),
    ("asdouble(U(0), U(0x40080000))", 3),
]

STORAGE = [
    ("ten + twos[0][1]", 12), ("norm + rest", 27), ("total += F(2); total", 2), ("zeros[I(1)]", 0), ("runningSum(F(1)); runningSum(F(2))", 3),
    ("firstSeen(F(1)); firstSeen(F(2))", 1),
    ("countFrom(I(10)); countFrom(I(0))", 14), ("tableAt(I(2))", 6), ("uint n, stride; points.GetDimensions(n, stride); 100 * n + stride", 412),
    ("lengthOf(points)", 48), ("uint size; bytes.GetDimensions(size); size", 40), ("points[I(1)].x", 3), ("bytes.Load(U(8))", 2),
    ("bytes.Load3(U(4)).z", 3), ("words.Store2(U(0), nextPair()); words.Load(0) + words.Load(4)", 2), ("words.Store(U(8), F(2.5)); words.Load(8)", 2),
    ("uint old; words.InterlockedAdd(12, 5, old); words.InterlockedAdd(12, I(1), old); old", 5), ("put(counts, U(0)); counts[0]", 41),
    ("counts[1] = 5; InterlockedMax(counts[1], I(-1)); counts[1] >> 31", 1),
    ("signedCounts[0] = -5; InterlockedMax(signedCounts[0], U(1)); signedCounts[0]", 1),
    ("int old; counts[2] = 3; InterlockedAdd(counts[2], I(-1), old); 10 * old + counts[2]", 32), ("InterlockedAdd(counts[3], F(2.5)); counts[3]", 2),
    ("counts[4] = 3; InterlockedCompareStore(counts[4], U(3), 9); counts[4]", 9),
    ("signedCounts[1] = -3; InterlockedCompareStore(signedCounts[1], I(-3), 9); signedCounts[1]", 9),
    ("uint old; counts[5] = 3; InterlockedCompareExchange(counts[5], U(4), 9, old); 10 * old + counts[5]", 33),
    ("uint old; sharedCount = 6; InterlockedExchange(sharedCount, U(2), old); InterlockedOr(sharedCount, 1); 10 * old + sharedCount", 63),
    ("points[I(4) + zero[0]].x", 0), ("counts[U(8) + zero[0]] = 7; counts[8 + zero[0]]", 0), ("bytes.Load(U(40) + zero[0])", 0),
]

# What depends on the expression around it, or on the declarations.
CONTEXTS = [
    ("length(int2(I(3), 4))", 5), ("log2(max(U(8), 4))", 3), ("sqrt(product(I(3), 3))", 3), ("floor((int)F(2.5))", 2),
    ("countbits(int2(I(7), 1)).x", 3),
    ("scaled(product(I(2), 2))", 12), ("sign(product(I(-2), 2))", -1), ("mul(float4(0, 0, 0, F(2)), float3(1, 2, 3)).z", 6),
    ("uint s = U(1); s ^= advance(s); s", 0), ("uint s = U(1); s -= advance(s); s", 0), ("int a[2] = {4, 6}; a[product(I(1), 1)] *= 0.5; a[1]", 3),
    ("(2 < limits).y", 1), ("(limits.xy > 2).y", 1), ("hidden(points)", 4), ("(upper * upper)[0][1]", 4), ("10 * firstDrawn + afterFirst", 12),
    ("float a[width][height]; a[3][2] = F(2); a[3][2]", 2), ("uint(-1.5)", 0), ("isinf(1.#INF)", 1),
    (M + "all(transpose(m)[0] == transpose(m)[1])", 0), ("int v = I(-5); words.Store(16, 1); words.InterlockedMin(16, v); (int)words.Load(16)", -5),
    ("words.Store(20, 0xFFFFFFFF); words.InterlockedMin(20, 5); words.Load(20)", 5),
]

MEANINGS = CONTEXTS + OPERATORS + CONVERSIONS + MATRICES + INTRINSICS + STORAGE

# For four lanes, in which `lane` is 0 to 3.
WAVES = [
    ("WavePrefixSum(lane + 2)", [0, 2, 5, 9]), ("WavePrefixProduct(lane + 2.0)", [1, 2, 6, 24]), ("WavePrefixCountBits(lane != 1)", [0, 1, 1, 2]),
    ("WaveActiveSum(lane)", 6), ("WaveActiveProduct(lane + 1)", 24), ("WaveActiveMin((int)lane - 2)", -2), ("WaveActiveMax(lane * 0.5)", 1.5),
    ("WaveActiveCountBits(lane > 0)", 3), ("WaveActiveBallot(lane != 2).x", 11), ("WaveActiveBitOr(1u << lane)", 15),
    ("WaveActiveBitAnd(lane | 4)", 4),
    ("WaveActiveBitXor(lane + 1)", 4), ("WaveActiveAllTrue(lane > 0)", 0), ("WaveActiveAnyTrue(lane > 2)", 1), ("WaveIsFirstLane()", [1, 0, 0, 0]),
    ("WaveActiveAllEqual(uint2(lane, 7)).y", 1), ("WaveActiveAllEqual(lane)", 0), ("WaveActiveAllEqual(lane < 9)", 1),
    ("WaveGetLaneIndex()", [0, 1, 2, 3]),
    ("WaveReadLaneFirst(lane + 5)", 5), ("WaveReadLaneAt(lane * 2, 3 - lane)", [6, 4, 2, 0]),
]
