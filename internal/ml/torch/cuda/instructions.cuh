// The instructions that the kernels name outright. NVIDIA's PTX manual says which lane holds which element.
// The kernels include no header, so NVRTC compiles them with no CUDA toolkit installed.
#ifdef __CUDACC__  // testdata/emulator has these for a CPU

// pack rounds two numbers to bfloat16, and puts the first in the low half.
__device__ inline unsigned pack(float first, float second) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

// ldmatrix reads four 8×8 matrices from shared memory. Each lane gives the address of one of their rows.
__device__ inline void ldmatrix(unsigned (&to)[4], const void* row, bool transposed) {
  const unsigned address = __cvta_generic_to_shared(row);
  if (transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
  }
}

// mma adds the product of a 16×16 matrix and a 16×8 one to the upper and lower eight rows of a sum.
__device__ inline void mma(float2& upper, float2& lower, const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(upper.x), "+f"(upper.y), "+f"(lower.x), "+f"(lower.y)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#endif
