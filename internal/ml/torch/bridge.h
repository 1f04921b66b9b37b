// What gotch lacks or gets wrong (it reads some C ints as 64 bits wide), as C functions.
// A tensor is a torch::Tensor*, as in gotch, and a device is a GPU's number or -1 for the CPU.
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

// runtime.cpp
const char* ed_version(void);
int ed_cuda_version(void);
int ed_threads(void);
int64_t ed_peak_memory(int device);
int64_t ed_free_memory(int device);
int ed_device(void* t);
void* ed_tensor(const void* data, const int64_t* shape, int dims, int kind, int device);
void* ed_uniform(const int64_t* shape, int dims, uint64_t seed, int device);
void* ed_shelf(void);
void* ed_shelve(void* shelf, void* t);
void* ed_lstm(void* x, void** weights);
int ed_backward(void* t, void* grad);
int ed_assign(void* t, void* from);
int ed_move_toward(void** tensors, void** targets, int n, double share);
void ed_drop_grad(void* t);
void* ed_gradient_norm(void** weights, int n, int together);
int ed_adam(void** weights, void** first, void** second, const double* rates, const double* decays,
            const int64_t* steps, int n, double beta1, double beta2, double eps, void* divisor);

// precision.cpp
int ed_bfloat16(void);
void ed_set_bfloat16(int on);
void* ed_rounded_linear(void* x, void* w, void* b, void* roundedW, void* roundedB);
int ed_copy_all(void** to, void** from, int n);

// libtorch.cpp
void* ed_native_gelu(void* x);
void* ed_native_dropout(void* x, double p, uint64_t seed);
void* ed_flash_attention(void* qkv, void* offsets, int64_t longest, int64_t heads, int causal, double p, uint64_t seed);
void* ed_efficient_attention(void* qkv, void* offsets, int64_t longest, int64_t heads, int causal);
void* ed_padded_attention(void* q, void* k, void* v, void* padding, int causal, double p, uint64_t seed);

// driver.cpp
int ed_capability(int device);
void* ed_compile(const char* source, const char* name, int device);

// kernels.cpp
void* ed_favor(void* program, void* qkv, void* offsets, int64_t heads, void* w);
void* ed_add_norm(void* program, void* x, void* branch, double p, uint64_t seed, void* weight, void* bias,
                  double epsilon);
void* ed_scale_norm(void* program, void* x, void* gain, double least);

// count.cpp
typedef struct {
  int64_t operators, uploads, waits;
} ed_counts;
void ed_set_counting(int on);
ed_counts ed_get_counts(void);
void ed_count_wait(void);
void ed_enter_operator(void);
void ed_leave_operator(void);
void* ed_graft(void* result, void** leaves, void** inputs, int n);

// group.cpp
void* ed_open_store(const char* host, int port, int serve, int64_t milliseconds);
int ed_store_set(void* store, const char* key, const char* value);
char* ed_store_get(void* store, const char* key);
void* ed_join(void* store, const char* prefix, int rank, int size, int64_t milliseconds, int device);
int ed_uses_nccl(void* group);
int ed_broadcast(void* group, void* data, int64_t bytes);
int ed_sum(void* group, void* data, int64_t n, int kind);
void* ed_begin_sum(void* group, void** weights, int n);
int ed_watch_backward(void* sum, void* loss);
int ed_finish_sum(void* sum, void* loss, double* had, double* early);
void ed_free_sum(void* sum);

#ifdef __cplusplus
}
#endif
