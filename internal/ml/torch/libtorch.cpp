// libtorch's own fast operators, on packed rows.
#include <ATen/ATen.h>

#include <mutex>

#include "internal.h"

using at::Tensor;
using namespace edscore;

namespace {

// Seeded seeds a device's default generator, which these operators draw from, and keeps other threads from it.
class Seeded {
  static inline std::mutex mutex;
  const std::lock_guard<std::mutex> held{mutex};

 public:
  Seeded(const Tensor& on, uint64_t seed) {
    at::Generator generator = at::globalContext().defaultGenerator(on.device());
    const std::lock_guard<std::mutex> lock(generator.mutex());
    generator.set_current_seed(seed ^ (seed >> 32));  // the CPU's reads only the low half
  }
};

// splitQKV returns views of q, k and v, each shaped [rows, heads, width]. Their gradients are joined in one launch.
std::vector<Tensor> splitQKV(const Tensor& qkv, int64_t heads) {
  return qkv.reshape({qkv.size(0), 3, heads, -1}).unbind(1);
}

}  // namespace

void* ed_native_gelu(void* x) {
  return handle([&] { return at::gelu(get(x)); });
}

void* ed_native_dropout(void* x, double p, uint64_t seed) {
  return handle([&] {
    const Seeded seeded(get(x), seed);
    return std::get<0>(at::native_dropout(get(x), p, /*train=*/true));
  });
}

// The offsets are int32. The width is a multiple of 8, and the scale is 1/√width by default.
void* ed_flash_attention(void* qkv, void* offsets, int64_t longest, int64_t heads, int causal, double p,
                         uint64_t seed) {
  return handle([&] {
    const auto parts = splitQKV(get(qkv), heads);
    const Seeded seeded(parts[0], seed);
    const auto result = at::_flash_attention_forward(parts[0], parts[1], parts[2], get(offsets), get(offsets), longest,
                                                     longest, p, causal != 0, /*return_debug_mask=*/false);
    return std::get<0>(result).flatten(1);
  });
}

// This one has no dropout. On packed rows, libtorch's forward pass numbers its random draws as if the longest
// sequence had no keys, and its backward pass by the true length, so the two would drop different weights.
void* ed_efficient_attention(void* qkv, void* offsets, int64_t longest, int64_t heads, int causal) {
  return handle([&] {
    constexpr int64_t NoMask = 0, CausalFromTopLeft = 1;
    const auto parts = splitQKV(get(qkv), heads);
    const auto result = at::_efficient_attention_forward(
        parts[0].unsqueeze(0), parts[1].unsqueeze(0), parts[2].unsqueeze(0), /*bias=*/{}, get(offsets), get(offsets),
        longest, longest, /*dropout_p=*/0, causal ? CausalFromTopLeft : NoMask,
        /*compute_log_sumexp=*/parts[0].requires_grad());
    return std::get<0>(result).reshape({parts[0].size(0), -1});
  });
}

// q, k and v are [sequences, heads, positions, width], and padding is [sequences, 1, positions, 1].
// A causal query never sees the padding, which is at the end.
void* ed_padded_attention(void* q, void* k, void* v, void* padding, int causal, double p, uint64_t seed) {
  return handle([&] {
    const NoAutocast exact;
    std::optional<Tensor> seen;
    if (!causal) seen = get(padding).logical_not().view({get(q).size(0), 1, 1, -1});
    const Seeded seeded(get(q), seed);
    return at::scaled_dot_product_attention(get(q), get(k), get(v), seen, p, causal != 0);
  });
}
