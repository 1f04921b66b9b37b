// One build of the kernels. simd.cpp includes this once for each instruction set.
#include "simd_math.h"
#include "simd_words.h"
#include "simd_gemm.h"
#include "simd_attention.h"

constexpr Kernels table = {gemm, gelu, dropout, softmaxAttention, favorAttention};
