// What the kernels need of a GPU: bfloat16, sums over a warp, and products of 16×16 tiles.

typedef unsigned short BFloat16;
// Pair is two neighbouring bfloat16 values. The first is in the low half.
typedef unsigned Pair;

constexpr int Lanes = 32, Warps = 8, Threads = Warps * Lanes;

__device__ inline int lane() { return threadIdx.x % Lanes; }
__device__ inline int warp() { return threadIdx.x / Lanes; }

__device__ inline float2 unpack(Pair p) { return {__uint_as_float(p << 16), __uint_as_float(p & 0xffff0000u)}; }

// sumOver adds a value over each run of n lanes, and gives all of them the sum.
template <int n>
__device__ inline float sumOver(float x) {
#pragma unroll
  for (int distance = n / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(0xffffffffu, x, distance);
  return x;
}

// A warp holds a 16×16 matrix as four pairs in each lane. Pair i starts at tileRow(i) and tileColumn(i).
// A Tile is a factor of a product, and a Sum is its result.
struct Tile {
  Pair pair[4];
};
struct Sum {
  float2 pair[4];
};

__device__ inline int tileRow(int i) { return lane() / 4 + i % 2 * 8; }
__device__ inline int tileColumn(int i) { return lane() % 4 * 2 + i / 2 * 8; }

// loadTile reads the tile at p in shared memory, whose rows are `stride` apart and aligned to 16 bytes.
__device__ inline Tile loadTile(const BFloat16* p, int stride) {
  Tile t;
  ldmatrix(t.pair, p + lane() % 16 * stride + lane() / 16 * 8, /*transposed=*/false);
  return t;
}

// loadTransposed returns the transpose of the tile that loadTile reads.
__device__ inline Tile loadTransposed(const BFloat16* p, int stride) {
  Tile t;
  ldmatrix(t.pair, p + (lane() / 16 * 8 + lane() % 8) * stride + lane() / 8 % 2 * 8, /*transposed=*/true);
  return t;
}

// addProduct adds a·bᵀ to sum, eight columns at a time.
__device__ inline void addProduct(Sum& sum, const Tile& a, const Tile& b) {
  mma(sum.pair[0], sum.pair[1], a.pair, b.pair[0], b.pair[2]);
  mma(sum.pair[2], sum.pair[3], a.pair, b.pair[1], b.pair[3]);
}
