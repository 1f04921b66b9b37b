// A product reads its factors in words of 32 bits. A word is one float32, or in the
// build for bfloat16 two rounded values that are neighbours along the inner dimension.

#ifndef EDSCORE_BFLOAT16

constexpr int PerWord = 1;

inline Matrix words(int64_t, int64_t, Matrix m) { return m; }

inline Vec broadcast(const float* word) { return *word - Vec{}; }

inline Vec multiplyAdd(Vec sum, Vec a, Vec b) { return sum + a * b; }

#else

constexpr int PerWord = 2;

// loadFirst reads the first n of 16 floats. The rest are zeros.
inline __m512 loadFirst(const float* p, int64_t n) {
  return _mm512_maskz_loadu_ps((1u << std::clamp<int64_t>(n, 0, W)) - 1, p);
}

// words rounds `rows` rows of m, each `depth` long. One of m's strides must be 1. The result lasts until the next call.
inline Matrix words(int64_t rows, int64_t depth, Matrix m) {
  const int64_t pairs = (depth + 1) / 2;
  if (m.cs == 1) {
    const int64_t stride = (pairs + W - 1) / W * W + W;  // not a power of two, whose rows would evict each other
    float* const out = wordScratch.get(rows * stride);
    for (int64_t i = 0; i < rows; i++)
      for (int64_t p = 0; p < depth; p += 2 * W) {
        const float* const from = m.data + i * m.rs + p;
        store(out + i * stride + p / 2,
              (Vec)_mm512_cvtne2ps_pbh(loadFirst(from + W, depth - p - W), loadFirst(from, depth - p)));
      }
    return {out, stride, 1};
  }
  const __m512i interleave = _mm512_set_epi16(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24, 8,  //
                                              23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
  const int64_t stride = (rows + W - 1) / W * W;
  float* const out = wordScratch.get(pairs * stride);
  for (int64_t p = 0; p < depth; p += 2)
    for (int64_t i = 0; i < rows; i += W) {
      const float* const from = m.data + p * m.cs + i;
      const __m512 first = loadFirst(from, rows - i), second = loadFirst(from + m.cs, p + 1 < depth ? rows - i : 0);
      store(out + p / 2 * stride + i,
            (Vec)_mm512_permutexvar_epi16(interleave, (__m512i)_mm512_cvtne2ps_pbh(second, first)));
    }
  return {out, 1, stride};
}

inline Vec broadcast(const float* word) { return _mm512_set1_ps(*word); }

inline Vec multiplyAdd(Vec sum, Vec a, Vec b) { return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b); }

#endif
