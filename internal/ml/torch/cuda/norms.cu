// Normalisations of rows of WIDTH, each in one launch forward and one back. A warp takes a row at a time.
// norms.go has the plain versions that say what they compute. All arithmetic is in float32.

constexpr int Pairs = WIDTH / 2, PerLane = (Pairs + Lanes - 1) / Lanes;
extern "C" __device__ const int sharedBytes = 0;

// Row is a lane's share of a row. Its value j is in the column that columnOf gives, and is zero beyond the last.
struct Row {
  float value[2 * PerLane];
};
#define EACH(j) _Pragma("unroll") for (int j = 0; j < 2 * PerLane; j++)

__device__ inline int columnOf(int j) { return 2 * (j / 2 * Lanes + lane()) + j % 2; }

__device__ inline float2 readPair(const float* p) { return *(const float2*)p; }
__device__ inline float2 readPair(const BFloat16* p) { return unpack(*(const Pair*)p); }
__device__ inline void writePair(float* p, float first, float second) { *(float2*)p = {first, second}; }
__device__ inline void writePair(BFloat16* p, float first, float second) { *(Pair*)p = pack(first, second); }

template <typename T>
__device__ inline Row readRow(const T* matrix, long long row) {
  Row r;
#pragma unroll
  for (int j = 0; j < 2 * PerLane; j += 2) {
    const float2 pair = columnOf(j) < WIDTH ? readPair(matrix + row * WIDTH + columnOf(j)) : float2{0, 0};
    r.value[j] = pair.x;
    r.value[j + 1] = pair.y;
  }
  return r;
}

template <typename T>
__device__ inline void writeRow(T* matrix, long long row, const Row& r) {
#pragma unroll
  for (int j = 0; j < 2 * PerLane; j += 2)
    if (columnOf(j) < WIDTH) writePair(matrix + row * WIDTH + columnOf(j), r.value[j], r.value[j + 1]);
}

__device__ inline float sum(const Row& r) {
  float s = 0;
  EACH(j) s += r.value[j];
  return sumOver<Lanes>(s);
}

__device__ inline float dot(const Row& a, const Row& b) {
  float s = 0;
  EACH(j) s += a.value[j] * b.value[j];
  return sumOver<Lanes>(s);
}

__device__ inline int firstRow() { return blockIdx.x * Warps + warp(); }
__device__ inline int rowStep() { return gridDim.x * Warps; }

// addToAll adds every warp's row to a vector in global memory, with one atomic addition a column for the block.
__device__ inline void addToAll(float* total, const Row& r) {
  static __shared__ float partial[WIDTH];
  for (int w = 0; w < Warps; w++) {
    __syncthreads();
    if (warp() != w) continue;
    EACH(j) if (columnOf(j) < WIDTH) partial[columnOf(j)] = r.value[j] + (w > 0 ? partial[columnOf(j)] : 0);
  }
  __syncthreads();
  for (int column = threadIdx.x; column < WIDTH; column += Threads) atomicAdd(total + column, partial[column]);
}

// dropped hashes each element's number, as the CPU's kernel does. So no mask is stored, and the two drop the same.
__device__ inline Row dropped(Row r, int row, float p, unsigned long long seed) {
  if (p == 0) return r;
  const unsigned threshold = p * 4294967295.0, low = seed, high = seed >> 32;
  EACH(j) {
    unsigned h = ((unsigned)row * WIDTH + columnOf(j) + low) * 0x9e3779b1u;
    h = (h ^ (h >> 16) ^ high) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    r.value[j] = h < threshold ? 0 : r.value[j] * (1 / (1 - p));
  }
  return r;
}

// standardize makes a row of x + dropout(branch) with mean 0 and variance 1, and returns one over its deviation.
__device__ inline float standardize(Row& r, const BFloat16* x, const BFloat16* branch, int row, float p,
                                    unsigned long long seed, float epsilon) {
  const Row added = dropped(readRow(branch, row), row, p, seed);
  r = readRow(x, row);
  EACH(j) r.value[j] += added.value[j];
  const float mean = sum(r) / WIDTH;
  EACH(j) r.value[j] = columnOf(j) < WIDTH ? r.value[j] - mean : 0;
  const float inverse = rsqrtf(dot(r, r) / WIDTH + epsilon);
  EACH(j) r.value[j] *= inverse;
  return inverse;
}

extern "C" __global__ void __launch_bounds__(Threads)
    addNormForward(int rows, const BFloat16* x, const BFloat16* branch, float p, unsigned long long seed, float epsilon,
                   const float* weight, const float* bias, BFloat16* y) {
  const Row scale = readRow(weight, 0), shift = readRow(bias, 0);
  for (int row = firstRow(); row < rows; row += rowStep()) {
    Row r;
    standardize(r, x, branch, row, p, seed, epsilon);
    EACH(j) r.value[j] = r.value[j] * scale.value[j] + shift.value[j];
    writeRow(y, row, r);
  }
}

// addNormBackward adds the weight's gradient to the first row of `dparameters`, and the bias's to the second.
extern "C" __global__ void __launch_bounds__(Threads)
    addNormBackward(int rows, const BFloat16* x, const BFloat16* branch, float p, unsigned long long seed,
                    float epsilon, const float* weight, const BFloat16* dy, BFloat16* dx, BFloat16* dbranch,
                    float* dparameters) {
  const Row scale = readRow(weight, 0);
  Row dscale = {}, dshift = {};
  for (int row = firstRow(); row < rows; row += rowStep()) {
    Row standard, d = readRow(dy, row);
    const float inverse = standardize(standard, x, branch, row, p, seed, epsilon);
    EACH(j) {
      dscale.value[j] += d.value[j] * standard.value[j];
      dshift.value[j] += d.value[j];
      d.value[j] *= scale.value[j];
    }
    const float mean = sum(d) / WIDTH, along = dot(d, standard) / WIDTH;
    EACH(j) d.value[j] = (d.value[j] - mean - standard.value[j] * along) * inverse;
    writeRow(dx, row, d);
    writeRow(dbranch, row, dropped(d, row, p, seed));
  }
  addToAll(dparameters, dscale);
  addToAll(dparameters + WIDTH, dshift);
}

extern "C" __global__ void __launch_bounds__(Threads)
    scaleNormForward(int rows, const float* x, const float* gain, float least, BFloat16* y) {
  for (int row = firstRow(); row < rows; row += rowStep()) {
    Row r = readRow(x, row);
    const float factor = *gain / fmaxf(sqrtf(dot(r, r)), least);
    EACH(j) r.value[j] *= factor;
    writeRow(y, row, r);
  }
}

// scaleNormBackward adds to `dgain`.
extern "C" __global__ void __launch_bounds__(Threads)
    scaleNormBackward(int rows, const float* x, const float* gain, float least, const BFloat16* dy, float* dx,
                      float* dgain) {
  float total = 0;
  for (int row = firstRow(); row < rows; row += rowStep()) {
    const Row r = readRow(x, row);
    Row d = readRow(dy, row);
    const float length = sqrtf(dot(r, r)), inverse = 1 / fmaxf(length, least), along = dot(d, r) * inverse;
    const float radial = length >= least ? along * inverse : 0;
    EACH(j) d.value[j] = (d.value[j] - r.value[j] * radial) * *gain * inverse;
    writeRow(dx, row, d);
    total += along;
  }
  if (lane() == 0) atomicAdd(dgain, total);
}
