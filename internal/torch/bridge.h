// What gotch lacks or gets wrong (it reads some C ints as 64 bits wide), as C functions.
// A tensor is a torch::Tensor*, as in gotch.
// A function that fails returns NULL or 0 and leaves its message for ed_error.
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// scope.cpp
char* ed_error(void);
size_t ed_open(void);
void ed_close(size_t mark, void** keep, int n);
int ed_own(void* t);
int ed_grad_enabled(void);
void ed_set_grad(int on);
int ed_bfloat16(void);
void ed_set_bfloat16(int on);

// runtime.cpp
const char* ed_version(void);
int ed_threads(void);
void ed_hold_memory(void);
void ed_release_memory(void);
int64_t ed_peak_memory(int device);
int ed_device(void* t);
void* ed_tensor(const void* data, const int64_t* shape, int dims, int kind, int device);
void* ed_uniform(const int64_t* shape, int dims, uint64_t seed, int device);
int ed_backward(void* t, void* grad);
int ed_assign(void* t, void* from, double share);
void ed_drop_grad(void* t);
void* ed_adam(void** params, void** first, void** second, const double* rates, const double* decays,
              const int64_t* steps, int n, double beta1, double beta2, double eps, double clip);

// fused.cpp: float32 on the CPU
void* ed_linear(void* x, void* w, void* b);
void* ed_gelu(void* x);
void* ed_dropout(void* x, double p, uint64_t seed);
void* ed_attention(void* qkv, void* offsets, int64_t heads, void* w, int causal, double p, uint64_t seed);

// group.cpp
void* ed_join(const char* host, int port, int serve, const char* prefix, int rank, int size, int64_t milliseconds,
              int device);
int ed_uses_nccl(void* group);
int ed_broadcast(void* group, void* data, int64_t bytes);
int ed_sum(void* group, double* data, int64_t n);
int ed_sum_gradients(void* group, void** weights, int n);

// int8.cpp
int ed_has_int8(void);
void* ed_int8_pack(void* weight, void* steps);
void* ed_int8_linear(void* x, void* packed, void* steps, void* bias);

#ifdef __cplusplus
}

#include <exception>

namespace edscore {
void fail(const char* message);

// guard keeps C++ exceptions from crossing into Go.
template <typename F>
auto guard(F f) -> decltype(f()) {
  try {
    return f();
  } catch (const std::exception& e) {
    fail(e.what());
    return {};
  }
}
}  // namespace edscore
#endif
