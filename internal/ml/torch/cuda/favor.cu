// FAVOR+ in bfloat16, for heads of WIDTH and so many FEATURES. favor.go has the plain version that says
// what it computes: out = φ(q)·S / φ(q)·z, where S = φ(k)ᵀv and z = Σφ(k).
//
// A block of threads takes one head of one sequence. φ(q) and φ(k) are several times the size of
// q and k, so they are made a tile at a time in registers, and again for the gradients.

constexpr int Across = WIDTH / 16, FeatureTiles = FEATURES / 16;
// Rows in shared memory are padded, so that those of a tile fall in different banks.
constexpr int Pitch = WIDTH + 8;
// Staged is the number of rows that the block reads at a time while it sums over a sequence.
constexpr int Staged = 128;
constexpr float KernelFloor = 1e-3f;

struct Shared {
  BFloat16 w[FEATURES * Pitch];
  // The summary is written only once the staged rows have been read, so they share their memory.
  union {
    BFloat16 summary[FEATURES * Pitch];
    BFloat16 staged[2][Staged * Pitch];
  };
  float total[FEATURES];
  float weight[Staged];
};
extern __shared__ __align__(16) char sharedMemory[];
extern "C" __device__ const int sharedBytes = sizeof(Shared);

// Rows is one head's part of one sequence in a packed matrix.
struct Rows {
  BFloat16* data;
  int stride, count;
  __device__ BFloat16* at(int row, int column) const { return data + (long long)row * stride + column; }
};

// Head says where the block's work is.
struct Head {
  int heads, index, start, length;
  __device__ Head(const int* offsets, int heads) : heads(heads), index(blockIdx.x % heads) {
    start = offsets[blockIdx.x / heads];
    length = offsets[blockIdx.x / heads + 1] - start;
  }
  // in finds the head in a matrix whose rows have `parts` runs of every head, as q, k and v are three.
  __device__ Rows in(BFloat16* matrix, int parts, int part) const {
    const int stride = parts * heads * WIDTH;
    return {matrix + (long long)start * stride + (part * heads + index) * WIDTH, stride, length};
  }
  // in finds the head in a vector that has a number for each head of each row.
  __device__ float* in(float* vector) const { return vector + (long long)start * heads + index * length; }
};

// Band is 16 rows of a head, in a warp's registers.
struct Band {
  Tile tile[Across];
};
struct BandSum {
  Sum sum[Across];
};

// readBand gives zeros for the rows beyond the sequence.
__device__ inline Band readBand(const Rows& from, int first) {
  Band band;
#pragma unroll
  for (int c = 0; c < Across; c++)
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int row = first + tileRow(i);
      band.tile[c].pair[i] = row < from.count ? *(const Pair*)from.at(row, 16 * c + tileColumn(i)) : 0;
    }
  return band;
}

// rounded multiplies the lane's upper and lower row by a factor each.
__device__ inline Band rounded(const BandSum& from, float upper = 1, float lower = 1) {
  Band band;
#pragma unroll
  for (int c = 0; c < Across; c++)
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float factor = i % 2 ? lower : upper;
      band.tile[c].pair[i] = pack(from.sum[c].pair[i].x * factor, from.sum[c].pair[i].y * factor);
    }
  return band;
}

__device__ inline void writeBand(const Rows& to, int first, const Band& band) {
#pragma unroll
  for (int c = 0; c < Across; c++)
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int row = first + tileRow(i);
      if (row < to.count) *(Pair*)to.at(row, 16 * c + tileColumn(i)) = band.tile[c].pair[i];
    }
}

// timesTransposed returns band·mᵀ, where m is 16 rows in shared memory.
__device__ inline Sum timesTransposed(const Band& band, const BFloat16* m) {
  Sum sum = {};
#pragma unroll
  for (int c = 0; c < Across; c++) addProduct(sum, band.tile[c], loadTile(m + 16 * c, Pitch));
  return sum;
}

// addTimes adds tile·m to a sum, where m is 16 rows in shared memory.
__device__ inline void addTimes(BandSum& to, const Tile& tile, const BFloat16* m) {
#pragma unroll
  for (int c = 0; c < Across; c++) addProduct(to.sum[c], tile, loadTransposed(m + 16 * c, Pitch));
}

// phi is ReLU(projected) + 1e-3.
__device__ inline Tile phi(const Sum& projected) {
  Tile tile;
#pragma unroll
  for (int i = 0; i < 4; i++)
    tile.pair[i] = pack(fmaxf(projected.pair[i].x, 0) + KernelFloor, fmaxf(projected.pair[i].y, 0) + KernelFloor);
  return tile;
}

// addDots adds the lane's part of tile·vector to its upper and lower row's sums.
__device__ inline void addDots(float (&sums)[2], const Tile& tile, const float* vector) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const float2 a = unpack(tile.pair[i]), b = *(const float2*)(vector + tileColumn(i));
    sums[i % 2] += a.x * b.x + a.y * b.y;
  }
}

// copyRows copies `count` rows between global and shared memory. The rows that `from` lacks are zeros.
__device__ inline void copyRows(const Rows& to, const Rows& from, int count) {
  for (int i = threadIdx.x; i < count * WIDTH / 8; i += Threads) {
    const int row = i / (WIDTH / 8), column = i % (WIDTH / 8) * 8;
    *(uint4*)to.at(row, column) = row < from.count ? *(const uint4*)from.at(row, column) : uint4{0, 0, 0, 0};
  }
}

__device__ inline void loadFeatures(Shared& s, const float* w) {
  for (int i = 2 * threadIdx.x; i < FEATURES * WIDTH; i += 2 * Threads)
    *(Pair*)&s.w[i / WIDTH * Pitch + i % WIDTH] = pack(w[i], w[i + 1]);
}

// summarize sets the summary to φ(x)ᵀy, and the total to φ(x)ᵀweights. Without weights, each is 1.
// Every warp reads all the rows, for its own features.
__device__ inline void summarize(Shared& s, const Rows& x, const Rows& y, const float* weights) {
  constexpr int Mine = (FeatureTiles + Warps - 1) / Warps;
  BandSum summary[Mine] = {};
  float total[Mine][2] = {};
  for (int first = 0; first < x.count; first += Staged) {
    const int count = min(Staged, x.count - first), padded = (count + 15) / 16 * 16;
    __syncthreads();
    copyRows({s.staged[0], Pitch}, {x.at(first, 0), x.stride, count}, padded);
    copyRows({s.staged[1], Pitch}, {y.at(first, 0), y.stride, count}, padded);
    const int staged = threadIdx.x;
    if (staged < count) s.weight[staged] = weights ? weights[first + staged] : 1;
    else if (staged < padded) s.weight[staged] = 0;
    __syncthreads();
#pragma unroll
    for (int m = 0; m < Mine; m++) {
      const int feature = 16 * (m * Warps + warp());
      if (feature >= FEATURES) continue;
      Band w;
#pragma unroll
      for (int c = 0; c < Across; c++) w.tile[c] = loadTile(s.w + feature * Pitch + 16 * c, Pitch);
      for (int row = 0; row < count; row += 16) {
        const Tile features = phi(timesTransposed(w, s.staged[0] + row * Pitch));
        addTimes(summary[m], features, s.staged[1] + row * Pitch);
        addDots(total[m], features, s.weight + row);
      }
    }
  }
  __syncthreads();
#pragma unroll
  for (int m = 0; m < Mine; m++) {
    const int feature = 16 * (m * Warps + warp());
    if (feature >= FEATURES) continue;
    writeBand({s.summary, Pitch, FEATURES}, feature, rounded(summary[m]));
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const float sum = sumOver<4>(total[m][half]);
      if (lane() % 4 == 0) s.total[feature + tileRow(half)] = sum;
    }
  }
  __syncthreads();
}

// throughPhi returns the gradient at `projected`, for 16 features, given that the gradient at
// φ is y·summaryᵀ + weights·totalᵀ. The weights are those of the lane's upper and lower row.
__device__ inline Tile throughPhi(const Shared& s, int feature, const Sum& projected, const Band& y,
                                  const float (&weights)[2]) {
  const Sum product = timesTransposed(y, s.summary + feature * Pitch);
  Tile tile;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const float2 total = *(const float2*)(s.total + feature + tileColumn(i));
    tile.pair[i] = pack(projected.pair[i].x > 0 ? product.pair[i].x + weights[i % 2] * total.x : 0,
                        projected.pair[i].y > 0 ? product.pair[i].y + weights[i % 2] * total.y : 0);
  }
  return tile;
}

// favorForward also leaves each head's S and z, and each row's denominator, for the gradients.
extern "C" __global__ void __launch_bounds__(Threads, 2)
    favorForward(BFloat16* qkv, const int* offsets, int heads, const float* w, BFloat16* out, BFloat16* summaries,
                 float* totals, float* denominators) {
  Shared& s = *(Shared*)sharedMemory;
  const Head head(offsets, heads);
  const long long saved = (long long)blockIdx.x * FEATURES;
  loadFeatures(s, w);
  summarize(s, head.in(qkv, 3, 1), head.in(qkv, 3, 2), nullptr);
  copyRows({summaries + saved * WIDTH, WIDTH}, {s.summary, Pitch, FEATURES}, FEATURES);
  for (int i = threadIdx.x; i < FEATURES; i += Threads) totals[saved + i] = s.total[i];

  for (int first = 16 * warp(); first < head.length; first += 16 * Warps) {
    const Band q = readBand(head.in(qkv, 3, 0), first);
    BandSum numerator = {};
    float denominator[2] = {};
    for (int feature = 0; feature < FEATURES; feature += 16) {
      const Tile features = phi(timesTransposed(q, s.w + feature * Pitch));
      addTimes(numerator, features, s.summary + feature * Pitch);
      addDots(denominator, features, s.total + feature);
    }
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const int row = first + tileRow(half);
      denominator[half] = sumOver<4>(denominator[half]);
      if (lane() % 4 == 0 && row < head.length) head.in(denominators)[row] = denominator[half];
    }
    writeBand(head.in(out, 1, 0), first, rounded(numerator, 1 / denominator[0], 1 / denominator[1]));
  }
}

// queryGradients writes the gradient at q for 16 rows, with those at their numerators and denominators.
__device__ inline void queryGradients(const Shared& s, int first, const Rows& q, const Rows& out, const Rows& dout,
                                      const float* denominators, const Rows& dq, const Rows& dnumerators,
                                      float* ddenominators) {
  const Band result = readBand(out, first), upstream = readBand(dout, first);
  BandSum widened;
  float dots[2] = {}, inverse[2], ddenominator[2];
#pragma unroll
  for (int c = 0; c < Across; c++)
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float2 a = unpack(upstream.tile[c].pair[i]), b = unpack(result.tile[c].pair[i]);
      widened.sum[c].pair[i] = a;
      dots[i % 2] += a.x * b.x + a.y * b.y;
    }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const int row = first + tileRow(half);
    inverse[half] = row < q.count ? 1 / denominators[row] : 0;
    ddenominator[half] = -sumOver<4>(dots[half]) * inverse[half];
    if (lane() % 4 == 0 && row < q.count) ddenominators[row] = ddenominator[half];
  }
  const Band dnumerator = rounded(widened, inverse[0], inverse[1]), query = readBand(q, first);
  writeBand(dnumerators, first, dnumerator);

  BandSum gradient = {};
  for (int feature = 0; feature < FEATURES; feature += 16) {
    const BFloat16* const w = s.w + feature * Pitch;
    addTimes(gradient, throughPhi(s, feature, timesTransposed(query, w), dnumerator, ddenominator), w);
  }
  writeBand(dq, first, rounded(gradient));
}

// keyGradients writes the gradients at k and v for 16 rows, from those at S and z.
__device__ inline void keyGradients(const Shared& s, int first, const Rows& k, const Rows& v, const Rows& dk,
                                    const Rows& dv) {
  const Band key = readBand(k, first), value = readBand(v, first);
  BandSum dkey = {}, dvalue = {};
  for (int feature = 0; feature < FEATURES; feature += 16) {
    const BFloat16* const w = s.w + feature * Pitch;
    const Sum projected = timesTransposed(key, w);
    addTimes(dvalue, phi(projected), s.summary + feature * Pitch);
    addTimes(dkey, throughPhi(s, feature, projected, value, {1, 1}), w);
  }
  writeBand(dk, first, rounded(dkey));
  writeBand(dv, first, rounded(dvalue));
}

extern "C" __global__ void __launch_bounds__(Threads, 2)
    favorBackward(BFloat16* qkv, const int* offsets, int heads, const float* w, BFloat16* out, BFloat16* summaries,
                  const float* totals, float* denominators, BFloat16* dout, float* ddenominators, BFloat16* dqkv) {
  Shared& s = *(Shared*)sharedMemory;
  const Head head(offsets, heads);
  const long long saved = (long long)blockIdx.x * FEATURES;
  loadFeatures(s, w);
  copyRows({s.summary, Pitch}, {summaries + saved * WIDTH, WIDTH, FEATURES}, FEATURES);
  for (int i = threadIdx.x; i < FEATURES; i += Threads) s.total[i] = totals[saved + i];
  __syncthreads();

  // The numerators' gradients wait in the place of v's, which are written last.
  const Rows q = head.in(qkv, 3, 0), dv = head.in(dqkv, 3, 2);
  for (int first = 16 * warp(); first < head.length; first += 16 * Warps)
    queryGradients(s, first, q, head.in(out, 1, 0), head.in(dout, 1, 0), head.in(denominators), head.in(dqkv, 3, 0), dv,
                   head.in(ddenominators));
  summarize(s, q, dv, head.in(ddenominators));
  for (int first = 16 * warp(); first < head.length; first += 16 * Warps)
    keyGradients(s, first, head.in(qkv, 3, 1), head.in(qkv, 3, 2), head.in(dqkv, 3, 1), dv);
}
