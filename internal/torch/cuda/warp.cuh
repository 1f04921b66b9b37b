// What the kernels need of a GPU: bfloat16, sums over a warp, and products of 16×16 tiles.
// It includes no header, so NVRTC compiles it with no CUDA toolkit installed.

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

__device__ inline Pair pack(float first, float second) {
  Pair p;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(p) : "f"(second), "f"(first));
  return p;
}

// loadTile reads the tile at p in shared memory, whose rows are `stride` apart and aligned to 16 bytes.
__device__ inline Tile loadTile(const BFloat16* p, int stride) {
  const unsigned address = __cvta_generic_to_shared(p + lane() % 16 * stride + lane() / 16 * 8);
  Tile t;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(t.pair[0]), "=r"(t.pair[1]), "=r"(t.pair[2]), "=r"(t.pair[3])
               : "r"(address)
               : "memory");
  return t;
}

// loadTransposed returns the transpose of the tile that loadTile reads.
__device__ inline Tile loadTransposed(const BFloat16* p, int stride) {
  const unsigned address = __cvta_generic_to_shared(p + (lane() / 16 * 8 + lane() % 8) * stride + lane() / 8 % 2 * 8);
  Tile t;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(t.pair[0]), "=r"(t.pair[1]), "=r"(t.pair[2]), "=r"(t.pair[3])
               : "r"(address)
               : "memory");
  return t;
}

// addProduct adds a·bᵀ to sum. One instruction gives eight of its columns.
__device__ inline void addProduct(Sum& sum, const Tile& a, const Tile& b) {
#pragma unroll
  for (int half = 0; half < 2; half++) {
    float2 &upper = sum.pair[2 * half], &lower = sum.pair[2 * half + 1];
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(upper.x), "+f"(upper.y), "+f"(lower.x), "+f"(lower.y)
        : "r"(a.pair[0]), "r"(a.pair[1]), "r"(a.pair[2]), "r"(a.pair[3]), "r"(b.pair[half]), "r"(b.pair[half + 2]));
  }
}
