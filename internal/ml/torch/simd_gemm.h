// A blocked matrix product. Fused attention needs one that runs inside a thread on
// strided views; and unlike a BLAS it gives a row the same bits in any batch.

constexpr int MR = 6, NR = NV * W;  // a tile of c, held in registers
constexpr int KC = 256, NC = 384;   // a block of b in words, held in the second-level cache

// tile computes m×n ≤ MR×(V·W) of c from rows of a and a panel of b, both k words deep.
template <int V>
inline void tile(int64_t m, int64_t n, int64_t k, Matrix a, const float* b, int64_t ldb, float* c, int64_t ldc,
                 bool add) {
  Vec acc[MR][V] = {};
  const float* row[MR];
  for (int i = 0; i < MR; i++) {
    row[i] = a.data + std::min<int64_t>(i, m - 1) * a.rs;
    for (int j = 0; j < V; j++) __builtin_prefetch(c + i * ldc + j * W, 1);
  }
  for (int64_t p = 0, at = 0; p < k; p++, at += a.cs, b += ldb) {
    Vec bv[V];
#pragma GCC unroll 4
    for (int j = 0; j < V; j++) bv[j] = load(b + j * W);
#pragma GCC unroll 6
    for (int i = 0; i < MR; i++) {
      const Vec x = broadcast(row[i] + at);
#pragma GCC unroll 4
      for (int j = 0; j < V; j++) acc[i][j] = multiplyAdd(acc[i][j], x, bv[j]);
    }
  }
  if (m == MR && n == V * W) {
#pragma GCC unroll 6
    for (int i = 0; i < MR; i++)
#pragma GCC unroll 4
      for (int j = 0; j < V; j++) store(c + i * ldc + j * W, add ? acc[i][j] + load(c + i * ldc + j * W) : acc[i][j]);
    return;
  }
  float edge[MR][V * W];
#pragma GCC unroll 6
  for (int i = 0; i < MR; i++)
#pragma GCC unroll 4
    for (int j = 0; j < V; j++) store(&edge[i][j * W], acc[i][j]);
  for (int64_t i = 0; i < m; i++)
    for (int64_t j = 0; j < n; j++) c[i * ldc + j] = add ? edge[i][j] + c[i * ldc + j] : edge[i][j];
}

// transpose4 copies a 4×4 block, turning rows into columns.
inline void transpose4(const float* from, int64_t ldf, float* to, int64_t ldt) {
  typedef float Four __attribute__((vector_size(16), aligned(4), may_alias));
  typedef int Order __attribute__((vector_size(16)));
  const Four a = *(const Four*)from, b = *(const Four*)(from + ldf);
  const Four c = *(const Four*)(from + 2 * ldf), d = *(const Four*)(from + 3 * ldf);
  const Four ab0 = __builtin_shuffle(a, b, Order{0, 4, 1, 5}), ab1 = __builtin_shuffle(a, b, Order{2, 6, 3, 7});
  const Four cd0 = __builtin_shuffle(c, d, Order{0, 4, 1, 5}), cd1 = __builtin_shuffle(c, d, Order{2, 6, 3, 7});
  *(Four*)to = __builtin_shuffle(ab0, cd0, Order{0, 1, 4, 5});
  *(Four*)(to + ldt) = __builtin_shuffle(ab0, cd0, Order{2, 3, 6, 7});
  *(Four*)(to + 2 * ldt) = __builtin_shuffle(ab1, cd1, Order{0, 1, 4, 5});
  *(Four*)(to + 3 * ldt) = __builtin_shuffle(ab1, cd1, Order{2, 3, 6, 7});
}

// pack copies k×n of b into a panel whose rows are `width` apart, padded with zeros.
inline void pack(int64_t k, int64_t n, Matrix b, float* panel, int64_t width) {
  if (b.cs == 1) {
    for (int64_t p = 0; p < k; p++)
      for (int64_t j = 0; j < width; j += W) store(panel + p * width + j, load(b.data + p * b.rs + j, n - j));
    return;
  }
  if (n < width) std::memset(panel, 0, k * width * sizeof(float));
  const int64_t k4 = b.rs == 1 ? k / 4 * 4 : 0, n4 = n / 4 * 4;
  for (int64_t j0 = 0; j0 < n4; j0 += 16)
    for (int64_t p = 0; p < k4; p += 4)
      for (int64_t j = j0; j < std::min(j0 + 16, n4); j += 4)
        transpose4(b.from(p, j).data, b.cs, panel + p * width + j, width);
  for (int64_t j = 0; j < n; j++)
    for (int64_t p = j < n4 ? k4 : 0; p < k; p++) panel[p * width + j] = *b.from(p, j).data;
}

void gemm(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, float* c, int64_t ldc, bool add) {
  if (k == 0 && !add)
    for (int64_t i = 0; i < m; i++) std::memset(c + i * ldc, 0, n * sizeof(float));
  float *const panels = panelScratch.get(KC * NC + KC * MR), *const strip = panels + KC * NC;
  for (int64_t j0 = 0; j0 < n; j0 += NC) {
    const int64_t nc = std::min<int64_t>(NC, n - j0);
    for (int64_t p0 = 0; p0 < k; p0 += KC * PerWord) {
      const int64_t depth = std::min<int64_t>(KC * PerWord, k - p0), kc = (depth + PerWord - 1) / PerWord;
      for (int64_t j = 0; j < nc; j += NR) {
        const int64_t nr = std::min<int64_t>(NR, nc - j);
        pack(kc, nr, words(nr, depth, b.from(p0, j0 + j).t()).t(), panels + j * kc, (nr + W - 1) / W * W);
      }
      for (int64_t i = 0; i < m; i += MR) {
        const int64_t mr = std::min<int64_t>(MR, m - i);
        Matrix rows = words(mr, depth, a.from(i, p0));
        if (PerWord == 1 && a.rs == 1 && mr == MR && nc > NR) {  // far-apart columns would evict each other
          for (int64_t p = 0; p < kc; p++) std::memcpy(strip + p * MR, rows.data + p * a.cs, MR * sizeof(float));
          rows = {strip, 1, MR};
        }
        for (int64_t j = 0; j < nc; j += NR) {
          const int64_t nr = std::min<int64_t>(NR, nc - j), vectors = (nr + W - 1) / W;
          const auto run = vectors == 1 ? tile<1> : vectors == 2 ? tile<2> : vectors == NV ? tile<NV> : tile<NV - 1>;
          run(mr, nr, kc, rows, panels + j * kc, vectors * W, c + i * ldc + j0 + j, ldc, add || p0 > 0);
        }
      }
    }
  }
}
