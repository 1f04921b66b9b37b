// Vector arithmetic and the element-wise kernels.

typedef float Vec __attribute__((vector_size(4 * W)));
typedef uint32_t Bits __attribute__((vector_size(4 * W)));

// load reads the first n floats of a vector, and fills the rest.
inline Vec load(const float* p, int64_t n = W, float fill = 0) {
  Vec v = Vec{} + fill;
  if (n >= W) std::memcpy(&v, p, sizeof v);
  else for (int i = 0; i < n; i++) v[i] = p[i];
  return v;
}

inline void store(float* p, Vec v, int64_t n = W) {
  if (n >= W) std::memcpy(p, &v, sizeof v);
  else for (int i = 0; i < n; i++) p[i] = v[i];
}

inline float sum(Vec v) {
  float s = 0;
  for (int i = 0; i < W; i++) s += v[i];
  return s;
}

inline float dot(int64_t n, const float* a, const float* b) {
  Vec s{};
  for (int64_t i = 0; i < n; i += W) s += load(a + i, n - i) * load(b + i, n - i);
  return sum(s);
}

// expNegative is e^x for x ≤ 0, as 2^n·e^r with a Taylor series in r. Below -60 it
// is 0, which keeps slow subnormal numbers out of the products that follow.
inline Vec expNegative(Vec x) {
  const float shift = 12582912.f;  // adding 1.5·2^23 rounds to an integer
  const Vec rounded = x * 1.44269504f + shift, n = rounded - shift;
  const Vec r = x - n * 0.693359375f + n * 2.12194440e-4f;
  const Vec p = 1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
  return x < -60.f ? Vec{} : p * (Vec)(((Bits)rounded + 127) << 23);
}

// gelu is x·Φ(x), with Φ from Abramowitz and Stegun's 7.1.26 (error under 1e-7).
void gelu(int64_t n, const float* x, const float* dy, float* y) {
  for (int64_t i = 0; i < n; i += W) {
    const Vec v = load(x + i, n - i), bell = expNegative(-0.5f * v * v);
    const Vec t = 1 / (1 + 0.231641888f * (v < 0 ? -v : v));
    const Vec tail = 0.5f * bell * t *
                     (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    const Vec cdf = v < 0 ? tail : 1 - tail;
    store(y + i, dy ? load(dy + i, n - i) * (cdf + 0.398942280f * v * bell) : v * cdf, n - i);
  }
}

// dropout hashes each element's number, so no mask is stored and any pass can replay it.
void dropout(int64_t n, const float* x, float* y, float p, uint64_t seed, int64_t first) {
  const uint32_t threshold = static_cast<uint32_t>(p * 4294967295.0), low = seed, high = seed >> 32;
  Bits lane;
  for (int i = 0; i < W; i++) lane[i] = i;
  for (int64_t i = 0; i < n; i += W) {
    Bits h = (lane + static_cast<uint32_t>(first + i) + low) * 0x9e3779b1u;
    h = (h ^ (h >> 16) ^ high) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    store(y + i, h < threshold ? Vec{} : load(x + i, n - i) * (1 / (1 - p)), n - i);
  }
}
