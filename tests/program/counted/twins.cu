// The shaders of this folder in CUDA, for Nsight Compute to count. explain_study.py compiles it.
#include <cstdio>

constexpr unsigned side = 8192;
constexpr unsigned count = side * side;

extern "C" __global__ void scale(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = 2 * x[i] + 1;
}

extern "C" __global__ void strided(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = 2 * x[4 * i];
}

template <int padding>
__device__ void transposeTile(const float* x, float* y) {
  __shared__ float tile[32][32 + padding];
  const unsigned left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (unsigned row = threadIdx.y; row < 32; row += 8)
    tile[row][threadIdx.x] = x[(top + row) * side + left + threadIdx.x];
  __syncthreads();
  for (unsigned row = threadIdx.y; row < 32; row += 8)
    y[(left + row) * side + top + threadIdx.x] = tile[threadIdx.x][row];
}

extern "C" __global__ void transpose(const float* x, float* y) { transposeTile<0>(x, y); }
extern "C" __global__ void padded(const float* x, float* y) { transposeTile<1>(x, y); }

extern "C" __global__ void divergent(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float a = x[i];
  float v = a;
  for (unsigned turn = 0; turn < 8 * (i % 32 + 1); ++turn) {
    v = v * a + 0.25f;
    v = v * a + 0.5f;
    v = v * a + 0.75f;
    v = v * a + 1.25f;
  }
  y[i] = v;
}

extern "C" __global__ void chain(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  unsigned at = i;
  for (unsigned turn = 0; turn < 256; ++turn) {
    const float value = x[at];
    sum += value;
    at += value < 2 ? 8192 : 4096;
  }
  y[i] = sum;
}

int main() {
  float *x, *y;
  cudaMalloc(&x, count * sizeof(float));
  cudaMalloc(&y, count * sizeof(float));
  cudaMemset(x, 0x3e, count * sizeof(float));
  const dim3 tiles(side / 32, side / 32), tileGroup(32, 8);
  scale<<<count / 256, 256>>>(x, y);
  strided<<<count / 4 / 256, 256>>>(x, y);
  transpose<<<tiles, tileGroup>>>(x, y);
  padded<<<tiles, tileGroup>>>(x, y);
  divergent<<<count / 16 / 256, 256>>>(x, y);
  chain<<<8192 / 256, 256>>>(x, y);
  const cudaError_t error = cudaDeviceSynchronize();
  if (error != cudaSuccess) std::puts(cudaGetErrorString(error));
  return error != cudaSuccess;
}
