// Single-threaded CPU kernels on raw float32 memory, built once for each instruction set.
#pragma once
#include <cstdint>

namespace edscore {

// Matrix is a view: element (i, j) is at data[i * rs + j * cs].
struct Matrix {
  const float* data;
  int64_t rs, cs;
  Matrix t() const { return {data, cs, rs}; }
  Matrix from(int64_t i, int64_t j = 0) const { return {data + i * rs + j * cs, rs, cs}; }
};

// Head is one attention head of one sequence. q, k, v and their gradients have rows
// `stride` apart; out and dout have rows `outStride` apart.
struct Head {
  int64_t length, width, stride, outStride;
  const float *q, *k, *v;
  float* out;
  const float* dout;
  float *dq, *dk, *dv;
};

struct Kernels {
  // c[m×n] = a[m×k]·b[k×n], plus c if add. An element's value doesn't depend on m or n.
  void (*gemm)(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, float* c, int64_t ldc, bool add);
  // y = GELU(x), or with dy its gradient.
  void (*gelu)(int64_t n, const float* x, const float* dy, float* y);
  // Zeroes a share p of x, chosen by the seed and each element's number, counted from first.
  void (*dropout)(int64_t n, const float* x, float* y, float p, uint64_t seed, int64_t first);
  // Each computes out, or with dout the gradients.
  void (*softmaxAttention)(const Head& h, bool causal, float p, uint64_t seed);
  void (*favorAttention)(const Head& h, const float* w, const float* wt, int64_t features);
};

// hasBFloat16 reports whether this processor has instructions that multiply in bfloat16.
bool hasBFloat16();

// kernels returns the fastest build that this processor runs. With bfloat16, its products round their
// factors to that type where this is the fastest way to multiply them.
const Kernels& kernels(bool bfloat16 = false);

}  // namespace edscore
