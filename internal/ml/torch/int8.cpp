// A linear layer in 8-bit integers, for processors with AVX-512 VNNI. int8.go says what it computes.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <cstring>
#include <numeric>

#include "internal.h"

#ifdef __x86_64__
#include <immintrin.h>

using at::Tensor;
using edscore::get;

namespace {

#define VNNI __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))

constexpr int64_t MR = 6, NR = 64;

VNNI __mmask16 firstOf(int64_t n) { return n >= 16 ? 0xffff : n <= 0 ? 0 : (1u << n) - 1; }

// quantizeRow writes round(x / step) + 128, since the instruction wants one side unsigned, and returns the step.
VNNI float quantizeRow(int64_t k, const float* x, uint8_t* out) {
  __m512 most = _mm512_set1_ps(1e-30f);
  for (int64_t j = 0; j < k; j += 16) most = _mm512_max_ps(most, _mm512_abs_ps(_mm512_maskz_loadu_ps(firstOf(k - j), x + j)));
  const float step = _mm512_reduce_max_ps(most) * (1.f / 127);
  for (int64_t j = 0; j < k; j += 16) {
    const __m512i q = _mm512_cvtps_epi32(_mm512_div_ps(_mm512_maskz_loadu_ps(firstOf(k - j), x + j), _mm512_set1_ps(step)));
    _mm512_mask_cvtepi32_storeu_epi8(out + j, firstOf(k - j), _mm512_add_epi32(q, _mm512_set1_epi32(128)));
  }
  return step;
}

// Panel is 64 outputs: their weights in groups of four inputs, and what undoes the scaling.
struct Panel {
  int64_t width;
  const int8_t* weights;
  const int32_t* offsets;  // −128 times the sum of each output's weights
  const float *steps, *bias;
};

VNNI void tile(int64_t m, int64_t k, const uint8_t* x, const float* steps, const Panel& p, float* y, int64_t ldy) {
  __m512i acc[MR][4];
  const uint8_t* row[MR];
#pragma GCC unroll 6
  for (int i = 0; i < MR; i++) {
    row[i] = x + std::min<int64_t>(i, m - 1) * k;
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) acc[i][j] = _mm512_loadu_si512(p.offsets + 16 * j);
  }
  for (int64_t at = 0; at < k; at += 4) {
    __m512i w[4];
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) w[j] = _mm512_loadu_si512(p.weights + at * NR + 64 * j);
#pragma GCC unroll 6
    for (int i = 0; i < MR; i++) {
      const __m512i four = _mm512_broadcastd_epi32(_mm_loadu_si32(row[i] + at));
#pragma GCC unroll 4
      for (int j = 0; j < 4; j++) acc[i][j] = _mm512_dpbusd_epi32(acc[i][j], four, w[j]);
    }
  }
#pragma GCC unroll 6
  for (int i = 0; i < MR; i++)
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) {
      const __mmask16 real = firstOf(i < m ? p.width - 16 * j : 0);
      const __m512 step = _mm512_mul_ps(_mm512_maskz_loadu_ps(real, p.steps + 16 * j), _mm512_set1_ps(steps[std::min<int64_t>(i, m - 1)]));
      _mm512_mask_storeu_ps(y + i * ldy + 16 * j, real,
                            _mm512_fmadd_ps(_mm512_cvtepi32_ps(acc[i][j]), step, _mm512_maskz_loadu_ps(real, p.bias + 16 * j)));
    }
}

}  // namespace

int ed_has_int8() {
  return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl");
}

// The packed form has a row for each panel: its 64 offsets, then its weights.
void* ed_int8_pack(void* weight, void* steps) {
  return edscore::guard([&]() -> void* {
    const Tensor w = get(weight).contiguous();
    const int64_t n = w.size(0), k = w.size(1), padded = (k + 3) / 4 * 4;
    const Tensor packed = at::zeros({(n + NR - 1) / NR, NR * (4 + padded)}, at::kChar);
    const float* const in = w.const_data_ptr<float>();
    float* const step = get(steps).data_ptr<float>();
    int8_t* const panels = packed.data_ptr<int8_t>();
    at::parallel_for(0, n, NR, [&](int64_t lo, int64_t hi) {
      std::vector<uint8_t> row(padded, 128);
      for (int64_t i = lo; i < hi; i++) {
        step[i] = quantizeRow(k, in + i * k, row.data());
        const int32_t offset = -128 * (std::accumulate(row.begin(), row.end(), 0) - 128 * padded);
        int8_t* const out = panels + i / NR * NR * (4 + padded) + i % NR * 4;
        std::memcpy(out, &offset, 4);
        for (int64_t at = 0; at < padded; at += 4) {
          uint32_t four;
          std::memcpy(&four, &row[at], 4);
          four ^= 0x80808080;  // back to signed
          std::memcpy(out + NR * (4 + at), &four, 4);
        }
      }
    });
    return new Tensor(packed);
  });
}

void* ed_int8_linear(void* input, void* packed, void* weightSteps, void* bias) {
  return edscore::guard([&]() -> void* {
    const Tensor x = get(input).contiguous(), &w = get(packed);
    const int64_t m = x.size(0), k = x.size(1), n = get(bias).numel(), padded = (k + 3) / 4 * 4;
    TORCH_CHECK(x.dim() == 2 && w.size(1) == NR * (4 + padded) && w.size(0) == (n + NR - 1) / NR && get(weightSteps).numel() == n,
                "int8: ", x.sizes(), " doesn't fit the layer");
    const Tensor levels = at::empty({m, padded}, at::kByte), steps = at::empty({m}), y = at::empty({m, n});
    const float *const in = x.const_data_ptr<float>(), *const scales = get(weightSteps).const_data_ptr<float>();
    const float* const shifts = get(bias).const_data_ptr<float>();
    const int8_t* const panels = w.const_data_ptr<int8_t>();
    uint8_t* const q = levels.data_ptr<uint8_t>();
    float *const step = steps.data_ptr<float>(), *const out = y.data_ptr<float>();
    at::parallel_for(0, m, 32, [&](int64_t lo, int64_t hi) {
      for (int64_t i = lo; i < hi; i++) step[i] = quantizeRow(k, in + i * k, q + i * padded);
    });
    at::parallel_for(0, w.size(0), 1, [&](int64_t lo, int64_t hi) {
      constexpr int64_t rows = 32 * MR;  // a block of inputs stays in cache while the panels pass
      for (int64_t i0 = 0; i0 < m; i0 += rows)
        for (int64_t j = lo * NR; j < hi * NR; j += NR) {
          const int8_t* const start = panels + j * (4 + padded);
          const Panel p{n - j, start + 4 * NR, reinterpret_cast<const int32_t*>(start), scales + j, shifts + j};
          for (int64_t i = i0; i < std::min(m, i0 + rows); i += MR) tile(m - i, padded, q + i * padded, step + i, p, out + i * n + j, n);
        }
    });
    return new Tensor(y);
  });
}

#else
int ed_has_int8() { return 0; }
void* ed_int8_pack(void*, void*) { return nullptr; }
void* ed_int8_linear(void*, void*, void*, void*) { return nullptr; }
#endif
