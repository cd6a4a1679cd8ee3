// C = A B for square matrices of FP16, on the GPU's matrix units, with sums in FP32.
//
// A group makes a tile of C. It takes DEPTH columns of A and rows of B at a time through shared
// memory, and each of its subgroups keeps a block of the tile in cooperative matrices.
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

// A subgroup's block is ROWS by COLUMNS matrices, and a tile DOWN by ACROSS blocks.
const uint TILE_ROWS = DOWN * ROWS * SIDE;
const uint TILE_COLUMNS = ACROSS * COLUMNS * SIDE;
const uint THREADS = DOWN * ACROSS * SUBGROUP;
// Memory is read in words of 16 bytes, which hold 8 numbers. These are the words in a row.
const uint A_WORDS = DEPTH / 8;
const uint B_WORDS = TILE_COLUMNS / 8;
// The scenario requires that each thread loads a whole number of them.
const uint A_LOADS = TILE_ROWS * A_WORDS / THREADS;
const uint B_LOADS = DEPTH * B_WORDS / THREADS;

layout(local_size_x = THREADS) in;
layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer C { float16_t c[]; };

// Each row has one more word, so that the rows of a matrix lie in different banks.
shared uvec4 aTile[TILE_ROWS * (A_WORDS + 1)];
shared uvec4 bTile[DEPTH * (B_WORDS + 1)];

#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, SIDE, SIDE, use>

uvec4 aNext[A_LOADS];
uvec4 bNext[B_LOADS];

void fetch(uint k) {
  [[unroll]] for (uint i = 0; i < A_LOADS; ++i) {
    const uint word = i * THREADS + gl_LocalInvocationID.x;
    aNext[i] = a[((gl_WorkGroupID.y * TILE_ROWS + word / A_WORDS) * N + k) / 8 + word % A_WORDS];
  }
  [[unroll]] for (uint i = 0; i < B_LOADS; ++i) {
    const uint word = i * THREADS + gl_LocalInvocationID.x;
    bNext[i] = b[(k + word / B_WORDS) * (N / 8) + gl_WorkGroupID.x * B_WORDS + word % B_WORDS];
  }
}

void share() {
  [[unroll]] for (uint i = 0; i < A_LOADS; ++i) {
    const uint word = i * THREADS + gl_LocalInvocationID.x;
    aTile[word + word / A_WORDS] = aNext[i];
  }
  [[unroll]] for (uint i = 0; i < B_LOADS; ++i) {
    const uint word = i * THREADS + gl_LocalInvocationID.x;
    bTile[word + word / B_WORDS] = bNext[i];
  }
}

void main() {
  const uint top = gl_SubgroupID / ACROSS * ROWS * SIDE;
  const uint left = gl_SubgroupID % ACROSS * COLUMNS * SIDE;
  Matrix(float, gl_MatrixUseAccumulator) sums[ROWS * COLUMNS];
  [[unroll]] for (uint i = 0; i < ROWS * COLUMNS; ++i) sums[i] = Matrix(float, gl_MatrixUseAccumulator)(0);

  fetch(0);
  for (uint k = 0; k < N; k += DEPTH) {
    barrier();
    share();
    barrier();
    // The next numbers are on their way while these are multiplied.
    if (k + DEPTH < N) fetch(k + DEPTH);
    [[unroll]] for (uint step = 0; step < DEPTH; step += SIDE) {
      Matrix(float16_t, gl_MatrixUseA) fromA[ROWS];
      [[unroll]] for (uint row = 0; row < ROWS; ++row)
        coopMatLoad(fromA[row], aTile, (top + row * SIDE) * (A_WORDS + 1) + step / 8, A_WORDS + 1, gl_CooperativeMatrixLayoutRowMajor);
      [[unroll]] for (uint column = 0; column < COLUMNS; ++column) {
        Matrix(float16_t, gl_MatrixUseB) fromB;
        coopMatLoad(fromB, bTile, step * (B_WORDS + 1) + (left + column * SIDE) / 8, B_WORDS + 1, gl_CooperativeMatrixLayoutRowMajor);
        [[unroll]] for (uint row = 0; row < ROWS; ++row)
          sums[row * COLUMNS + column] = coopMatMulAdd(fromA[row], fromB, sums[row * COLUMNS + column]);
      }
    }
  }

  [[unroll]] for (uint i = 0; i < ROWS * COLUMNS; ++i) {
    const uint row = gl_WorkGroupID.y * TILE_ROWS + top + i / COLUMNS * SIDE;
    const uint column = gl_WorkGroupID.x * TILE_COLUMNS + left + i % COLUMNS * SIDE;
    coopMatStore(Matrix(float16_t, gl_MatrixUseAccumulator)(sums[i]), c, row * N + column, N, gl_CooperativeMatrixLayoutRowMajor);
  }
}
