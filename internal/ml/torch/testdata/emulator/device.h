// As much of CUDA C++ as the kernels use, on a CPU. The threads of a block are coroutines, and a warp runs
// as far as it can before the next one does, so that a missing barrier gives a wrong result.
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#define __device__
#define __global__
#define __launch_bounds__(...)
#define __align__(n)
#define __shared__
using std::min;

struct alignas(8) float2 { float x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct { int x; } threadIdx, blockIdx, gridDim;
alignas(16) char sharedMemory[99 << 10];  // the most that every card with bfloat16 gives a block

namespace emulator {

constexpr int WarpSize = 32, BlockSize = 256, StackBytes = 1 << 16;
ucontext_t scheduler, threads[BlockSize];
bool ended[BlockSize];
std::function<void()> kernel;

struct Barrier {
  int waiting = 0, rounds = 0;
  void wait(int size) {
    const int round = rounds;
    if (++waiting == size) {
      waiting = 0;
      rounds++;
    }
    while (rounds == round) swapcontext(&threads[threadIdx.x], &scheduler);
  }
} blockBarrier, warpBarriers[BlockSize / WarpSize];

// exchange gives f every lane's value, as an instruction for a whole warp has them.
template <typename T, typename F>
void exchange(const T& mine, F f) {
  static T values[BlockSize];
  const int warp = threadIdx.x / WarpSize;
  values[threadIdx.x] = mine;
  warpBarriers[warp].wait(WarpSize);
  f(values + warp * WarpSize, threadIdx.x % WarpSize);
  warpBarriers[warp].wait(WarpSize);
}

void runBlock() {
  static std::vector<char> stacks(BlockSize * StackBytes);
  std::memset(sharedMemory, 0xff, sizeof sharedMemory);  // NaN, wherever it is read before it is written
  for (int t = 0; t < BlockSize; t++) {
    getcontext(&threads[t]);
    threads[t].uc_stack = {&stacks[t * StackBytes], 0, StackBytes};
    threads[t].uc_link = &scheduler;
    makecontext(&threads[t], [] { kernel(); ended[threadIdx.x] = true; }, 0);
    ended[t] = false;
  }
  while (std::count(ended, ended + BlockSize, false) > 0)
    for (int warp = 0; warp < BlockSize / WarpSize; warp++)
      for (int round = -1; round != warpBarriers[warp].rounds;) {
        round = warpBarriers[warp].rounds;
        for (threadIdx.x = warp * WarpSize; threadIdx.x < (warp + 1) * WarpSize; threadIdx.x++)
          if (!ended[threadIdx.x]) swapcontext(&scheduler, &threads[threadIdx.x]);
      }
}

template <typename... Parameters>
void launch(void (*f)(Parameters...), int blocks, void** arguments) {
  kernel = [=] {
    void** next = arguments;
    std::apply(f, std::tuple<Parameters...>{*static_cast<Parameters*>(*next++)...});
  };
  gridDim.x = blocks;
  for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) runBlock();
}

}  // namespace emulator

#define LAUNCHER(kernel) \
  extern "C" void launch_##kernel(int blocks, void** arguments) { emulator::launch(kernel, blocks, arguments); }

void __syncthreads() { emulator::blockBarrier.wait(emulator::BlockSize); }
void atomicAdd(float* total, float x) { *total += x; }
float rsqrtf(float x) { return 1 / std::sqrt(x); }

float __uint_as_float(unsigned bits) {
  float x;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

float __shfl_xor_sync(unsigned, float x, int distance) {
  emulator::exchange(x, [&](const float* all, int lane) { x = all[lane ^ distance]; });
  return x;
}

unsigned pack(float first, float second) {
  const auto round = [](float x) {
    unsigned bits;
    std::memcpy(&bits, &x, sizeof bits);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  };
  return round(first) | round(second) << 16;
}

void ldmatrix(unsigned (&to)[4], const void* row, bool transposed) {
  if (reinterpret_cast<uintptr_t>(row) % 16 != 0) std::abort();
  emulator::exchange(static_cast<const uint16_t*>(row), [&](const uint16_t* const* rows, int lane) {
    const int i = lane / 4, j = lane % 4 * 2;
    for (int matrix = 0; matrix < 4; matrix++, rows += 8)
      to[matrix] = transposed ? rows[j][i] | rows[j + 1][i] << 16 : rows[i][j] | rows[i][j + 1] << 16;
  });
}

void mma(float2& upper, float2& lower, const unsigned (&a)[4], unsigned b0, unsigned b1) {
  struct Factors { unsigned a[4], b[2]; };
  emulator::exchange(Factors{{a[0], a[1], a[2], a[3]}, {b0, b1}}, [&](const Factors* all, int lane) {
    const auto half = [](unsigned pair, int k) { return __uint_as_float(k % 2 ? pair & 0xffff0000u : pair << 16); };
    float* const sums[] = {&upper.x, &upper.y, &lower.x, &lower.y};
    for (int i = 0; i < 4; i++) {
      const int row = lane / 4 + i / 2 * 8, column = lane % 4 * 2 + i % 2;
      for (int k = 0; k < 16; k++)
        *sums[i] += half(all[row % 8 * 4 + k % 8 / 2].a[row / 8 + k / 8 * 2], k) *
                    half(all[column * 4 + k % 8 / 2].b[k / 8], k);
    }
  });
}
