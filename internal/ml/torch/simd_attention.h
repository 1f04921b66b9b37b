// Attention for one head of one sequence, in blocks of rows that stay in cache.
// The backward passes recompute what they need, so only q, k, v and out are stored.
// attention.go has the plain versions that say what these compute.

constexpr int64_t Block = 96;

// softmax turns the first `seen` of a row's n scores into probabilities, and zeroes the rest.
inline void softmax(float* row, int64_t seen, int64_t n, float scale) {
  Vec most = Vec{} - INFINITY, total{};
  for (int64_t j = 0; j < seen; j += W) {
    const Vec v = load(row + j, seen - j, -INFINITY);
    most = v > most ? v : most;
  }
  float top = most[0];
  for (int i = 1; i < W; i++) top = std::max(top, most[i]);
  for (int64_t j = 0; j < seen; j += W) {
    const Vec e = expNegative((load(row + j, seen - j, -INFINITY) - top) * scale);
    total += e;
    store(row + j, e, seen - j);
  }
  const float inverse = 1 / sum(total);
  for (int64_t j = 0; j < n; j++) row[j] = j < seen ? row[j] * inverse : 0;
}

void softmaxAttention(const Head& h, bool causal, float p, uint64_t seed) {
  const int64_t n = h.length, d = h.width;
  const float scale = 1 / std::sqrt(static_cast<float>(d));
  const Matrix q{h.q, h.stride, 1}, k{h.k, h.stride, 1}, v{h.v, h.stride, 1}, dout{h.dout, h.outStride, 1};
  float *const probs = attentionScratch.get(3 * Block * n), *const ds = probs + Block * n;
  float* const kept = p > 0 ? ds + Block * n : probs;
  for (int64_t i0 = 0; i0 < n; i0 += Block) {
    const int64_t m = std::min(Block, n - i0);
    gemm(m, n, d, q.from(i0), k.t(), probs, n, false);
    for (int64_t i = 0; i < m; i++) softmax(probs + i * n, causal ? i0 + i + 1 : n, n, scale);
    if (p > 0) dropout(m * n, probs, kept, p, seed, i0 * n);
    if (!h.dout) {
      gemm(m, d, n, {kept, n, 1}, v, h.out + i0 * h.outStride, h.outStride, false);
      continue;
    }
    gemm(n, d, m, {kept, 1, n}, dout.from(i0), h.dv, h.stride, i0 > 0);
    gemm(m, n, d, dout.from(i0), v.t(), ds, n, false);
    if (p > 0) dropout(m * n, ds, ds, p, seed, i0 * n);
    for (int64_t i = 0; i < m; i++) {
      const float mean = dot(n, ds + i * n, probs + i * n);
      for (int64_t j = i * n; j < (i + 1) * n; j++) ds[j] = probs[j] * (ds[j] - mean) * scale;
    }
    gemm(m, d, n, {ds, n, 1}, k, h.dq + i0 * h.stride, h.stride, false);
    gemm(n, d, m, {ds, 1, n}, q.from(i0), h.dk, h.stride, i0 > 0);
  }
}

constexpr float KernelFloor = 1e-3f;

// featureMap writes φ(x) = ReLU(x·wᵀ) + 1e-3 for m rows. It returns, in `on`, where the ReLU passes.
inline void featureMap(int64_t m, int64_t d, int64_t r, Matrix x, const float* wt, float* phi, uint8_t* __restrict on) {
  gemm(m, r, d, x, {wt, r, 1}, phi, r, false);
  if (on)
    for (int64_t i = 0; i < m * r; i++) on[i] = phi[i] > 0;
  for (int64_t i = 0; i < m * r; i++) phi[i] = (phi[i] < 0 ? 0 : phi[i]) + KernelFloor;
}

// favorAttention is out = φ(q)·S / φ(q)·z, where S = φ(k)ᵀv and z = Σφ(k). w is r×d and wt its transpose.
void favorAttention(const Head& h, const float* w, const float* wt, int64_t r) {
  const int64_t n = h.length, d = h.width, keys = h.dout ? n : Block;
  const Matrix q{h.q, h.stride, 1}, k{h.k, h.stride, 1}, v{h.v, h.stride, 1};
  float* next = attentionScratch.get(2 * (r * d + r) + Block * (3 * r + d) + keys * r + keys * r / 4 + 1);
  float *const s = next, *const ds = s + r * d, *const z = ds + r * d, *const dz = z + r, *const phiQ = dz + r;
  float *const dphi = phiQ + Block * r, *const dnum = dphi + Block * r, *const phiK = dnum + Block * d;
  uint8_t* const onQ = h.dout ? reinterpret_cast<uint8_t*>(phiK + keys * r) : nullptr;
  uint8_t* const onK = h.dout ? onQ + Block * r : nullptr;
  std::memset(z, 0, 2 * r * sizeof(float));

  for (int64_t i0 = 0; i0 < n; i0 += Block) {
    const int64_t m = std::min(Block, n - i0), at = h.dout ? i0 * r : 0;
    featureMap(m, d, r, k.from(i0), wt, phiK + at, onK + at);
    gemm(r, d, m, {phiK + at, 1, r}, v.from(i0), s, d, i0 > 0);
    for (int64_t i = 0; i < m; i++)
      for (int64_t j = 0; j < r; j++) z[j] += phiK[at + i * r + j];
  }

  for (int64_t i0 = 0; i0 < n; i0 += Block) {
    const int64_t m = std::min(Block, n - i0);
    float* const out = h.out + i0 * h.outStride;
    featureMap(m, d, r, q.from(i0), wt, phiQ, onQ);
    if (!h.dout) gemm(m, d, r, {phiQ, r, 1}, {s, d, 1}, out, h.outStride, false);
    for (int64_t i = 0; i < m; i++) {
      const float inverse = 1 / dot(r, phiQ + i * r, z);
      if (!h.dout) {
        for (int64_t j = 0; j < d; j++) out[i * h.outStride + j] *= inverse;
        continue;
      }
      const float* const dout = h.dout + (i0 + i) * h.outStride;
      const float dden = -dot(d, dout, out + i * h.outStride) * inverse;
      for (int64_t j = 0; j < d; j++) dnum[i * d + j] = dout[j] * inverse;
      for (int64_t j = 0; j < r; j++) dphi[i * r + j] = dden * z[j];
      for (int64_t j = 0; j < r; j++) dz[j] += dden * phiQ[i * r + j];
    }
    if (!h.dout) continue;
    gemm(r, d, m, {phiQ, 1, r}, {dnum, d, 1}, ds, d, i0 > 0);
    gemm(m, r, d, {dnum, d, 1}, {s, 1, d}, dphi, r, true);
    for (int64_t i = 0; i < m * r; i++) dphi[i] *= onQ[i];
    gemm(m, d, r, {dphi, r, 1}, {w, d, 1}, h.dq + i0 * h.stride, h.stride, false);
  }

  for (int64_t i0 = 0; h.dout && i0 < n; i0 += Block) {
    const int64_t m = std::min(Block, n - i0);
    gemm(m, d, r, {phiK + i0 * r, r, 1}, {ds, d, 1}, h.dv + i0 * h.stride, h.stride, false);
    for (int64_t i = 0; i < m; i++) std::memcpy(dphi + i * r, dz, r * sizeof(float));
    gemm(m, r, d, v.from(i0), {ds, 1, d}, dphi, r, true);
    for (int64_t i = 0; i < m * r; i++) dphi[i] *= onK[i0 * r + i];
    gemm(m, d, r, {dphi, r, 1}, {w, d, 1}, h.dk + i0 * h.stride, h.stride, false);
  }
}
