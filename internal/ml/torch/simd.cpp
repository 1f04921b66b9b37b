// Builds the simd_*.h kernels for each instruction set, and picks one at run time.
#include "simd.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <vector>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#pragma GCC diagnostic ignored "-Wpsabi"
#pragma GCC optimize("fp-contract=fast")

namespace edscore {
namespace {

// Scratch is aligned memory that grows as needed and is reused from call to call.
class Scratch {
  std::vector<float> memory;

 public:
  float* get(int64_t n) {
    if (static_cast<int64_t>(memory.size()) < n + 16) memory.resize(n + 16);
    return reinterpret_cast<float*>((reinterpret_cast<uintptr_t>(memory.data()) + 63) & ~uintptr_t{63});
  }
};
thread_local Scratch panelScratch, wordScratch, attentionScratch;

// Each build has W floats in a vector, and NV vectors across a tile of a product.
namespace portable {
constexpr int W = 4, NV = 2;
#include "simd_build.h"
}  // namespace portable

#ifdef __x86_64__
#pragma GCC push_options
#pragma GCC target("avx2,fma")
namespace avx2 {
constexpr int W = 8, NV = 2;
#include "simd_build.h"
}  // namespace avx2
#pragma GCC target("avx512f,avx512dq,avx512vl,avx512bw,prefer-vector-width=512")
namespace avx512 {
constexpr int W = 16, NV = 4;
#include "simd_build.h"
}  // namespace avx512
#pragma GCC target("avx512bf16")
namespace avx512bf16 {
constexpr int W = 16, NV = 4;
#define EDSCORE_BFLOAT16
#include "simd_build.h"
#undef EDSCORE_BFLOAT16
}  // namespace avx512bf16
#pragma GCC pop_options
#endif

// choose obeys libtorch's own ATEN_CPU_CAPABILITY, so that one machine can test every build.
const Kernels& choose() {
#ifdef __x86_64__
  const char* cap = std::getenv("ATEN_CPU_CAPABILITY");
  if (cap && !std::strcmp(cap, "default")) return portable::table;
  const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512bw");
  if (wide && !(cap && !std::strcmp(cap, "avx2"))) return avx512::table;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return avx2::table;
#endif
  return portable::table;
}

}  // namespace

bool hasBFloat16() {
#ifdef __x86_64__
  return &kernels() == &avx512::table && __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

const Kernels& kernels([[maybe_unused]] bool bfloat16) {
  static const Kernels& chosen = choose();
#ifdef __x86_64__
  // Intel's processors multiply bfloat16 vectors no faster than float32 ones. They gain from AMX, which libtorch uses.
  if (bfloat16 && hasBFloat16() && __builtin_cpu_is("amd")) return avx512bf16::table;
#endif
  return chosen;
}

}  // namespace edscore
