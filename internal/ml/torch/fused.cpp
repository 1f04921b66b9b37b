// The CPU kernels of simd.h as differentiable operators, spread over libtorch's threads.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include <atomic>

#include "internal.h"
#include "simd.h"

using at::Tensor;
using namespace edscore;
using namespace torch::autograd;

namespace {

constexpr int64_t Grain = 1 << 15;

Matrix view(const Tensor& t) { return {t.const_data_ptr<float>(), t.stride(0), t.stride(1)}; }

// dense returns a matrix of which one stride is 1, as the kernels need.
Tensor dense(const Tensor& t) {
  return t.stride(0) == 1 || t.stride(1) == 1 ? t : t.clone(at::MemoryFormat::Contiguous);
}

// product is a·b + bias, with the longer side of the result shared among the threads.
Tensor product(bool bfloat16, const Tensor& a, const Tensor& b, const Tensor& bias = {}) {
  TORCH_CHECK(a.dim() == 2 && b.dim() == 2 && a.size(1) == b.size(0), "cannot multiply ", a.sizes(), " by ", b.sizes());
  const int64_t m = a.size(0), k = a.size(1), n = b.size(1);
  TORCH_CHECK(!bias.defined() || (bias.numel() == n && bias.is_contiguous()), "bias ", bias.sizes(), " for ", n,
              " outputs");
  const Tensor result = at::empty({m, n}, a.options());
  float* const c = result.data_ptr<float>();
  const float* const start = bias.defined() ? bias.const_data_ptr<float>() : nullptr;
  const Tensor denseA = dense(a), denseB = dense(b);
  const Matrix left = view(denseA), right = view(denseB);
  const bool byRow = m > n;
  const int64_t unit = byRow ? 6 : 64, units = ((byRow ? m : n) + unit - 1) / unit;
  at::parallel_for(0, units, m * n * k < 32 * Grain ? units : 1, [&](int64_t lo, int64_t hi) {
    const int64_t i = byRow ? lo * unit : 0, rows = (byRow ? std::min(m, hi * unit) : m) - i;
    const int64_t j = byRow ? 0 : lo * unit, cols = (byRow ? n : std::min(n, hi * unit)) - j;
    for (int64_t r = i; start && r < i + rows; r++) std::copy_n(start + j, cols, c + r * n + j);
    kernels(bfloat16).gemm(rows, cols, k, left.from(i), right.from(0, j), c + i * n + j, n, start);
  });
  return result;
}

struct Linear : Function<Linear> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& w, const std::optional<Tensor>& b,
                        bool bfloat16) {
    ctx->save_for_backward({x, w});
    ctx->saved_data["bias"] = b.has_value();
    ctx->saved_data["bfloat16"] = bfloat16;
    return product(bfloat16, x, w.t(), b.value_or(Tensor()));
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor dy = grads[0].contiguous();
    const bool bfloat16 = ctx->saved_data["bfloat16"].toBool();
    return {ctx->needs_input_grad(0) ? product(bfloat16, dy, saved[1]) : Tensor(),
            ctx->needs_input_grad(1) ? product(bfloat16, dy.t(), saved[0]) : Tensor(),
            ctx->saved_data["bias"].toBool() && ctx->needs_input_grad(2) ? dy.sum(0) : Tensor(),
            Tensor()};
  }
};

struct Gelu : Function<Gelu> {
  static Tensor run(const Tensor& x, const float* dy) {
    const Tensor y = at::empty_like(x);
    const float* const in = x.const_data_ptr<float>();
    float* const out = y.data_ptr<float>();
    at::parallel_for(0, x.numel(), Grain, [&](int64_t lo, int64_t hi) {
      kernels().gelu(hi - lo, in + lo, dy ? dy + lo : nullptr, out + lo);
    });
    return y;
  }
  static Tensor forward(AutogradContext* ctx, const Tensor& x) {
    ctx->save_for_backward({x});
    return run(x, nullptr);
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    return {run(ctx->get_saved_variables()[0], grads[0].contiguous().const_data_ptr<float>())};
  }
};

struct Dropout : Function<Dropout> {
  static Tensor run(const Tensor& x, double p, int64_t seed) {
    const Tensor y = at::empty_like(x);
    const float* const in = x.const_data_ptr<float>();
    float* const out = y.data_ptr<float>();
    at::parallel_for(0, x.numel(), Grain,
                     [&](int64_t lo, int64_t hi) { kernels().dropout(hi - lo, in + lo, out + lo, p, seed, lo); });
    return y;
  }
  static Tensor forward(AutogradContext* ctx, const Tensor& x, double p, int64_t seed) {
    ctx->saved_data["p"] = p;
    ctx->saved_data["seed"] = seed;
    return run(x, p, seed);
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    return {run(grads[0].contiguous(), ctx->saved_data["p"].toDouble(), ctx->saved_data["seed"].toInt()), {}, {}};
  }
};

// Attention is FAVOR+ if it has random features w, and softmax attention if w is empty.
struct Attention : Function<Attention> {
  // run fills out, or with dout fills dqkv.
  static void run(AutogradContext* ctx, const Tensor& qkv, const Tensor& offsets, const Tensor& w, const Tensor& out,
                  const float* dout, float* dqkv) {
    const int64_t heads = ctx->saved_data["heads"].toInt(), inner = out.size(1), width = inner / heads;
    const uint64_t seed = ctx->saved_data["seed"].toInt();
    const bool causal = ctx->saved_data["causal"].toBool();
    const float p = ctx->saved_data["p"].toDouble();
    const Kernels& chosen = kernels(ctx->saved_data["bfloat16"].toBool());
    const Tensor wt = w.t().contiguous();
    const int64_t *const starts = offsets.const_data_ptr<int64_t>(), jobs = (offsets.numel() - 1) * heads;
    const float* const in = qkv.const_data_ptr<float>();
    float* const result = out.data_ptr<float>();
    std::atomic<int64_t> next{0};  // sequences differ in length, so threads take jobs as they come free
    at::parallel_for(0, std::min<int64_t>(jobs, at::get_num_threads()), 1, [&](int64_t, int64_t) {
      for (int64_t job = next++; job < jobs; job = next++) {
        const int64_t row = starts[job / heads], column = job % heads * width;
        const int64_t length = starts[job / heads + 1] - row;
        const int64_t at = row * 3 * inner + column, outAt = row * inner + column;
        Head h{length, width, 3 * inner, inner, in + at, in + at + inner, in + at + 2 * inner, result + outAt};
        if (dout) {
          h.dout = dout + outAt;
          h.dq = dqkv + at;
          h.dk = h.dq + inner;
          h.dv = h.dk + inner;
        }
        if (w.numel() > 0) chosen.favorAttention(h, w.const_data_ptr<float>(), wt.const_data_ptr<float>(), w.size(0));
        else chosen.softmaxAttention(h, causal, p, seed + job * 0x9e3779b97f4a7c15u);
      }
    });
  }
  static Tensor forward(AutogradContext* ctx, const Tensor& qkv, const Tensor& offsets, const Tensor& w, int64_t heads,
                        bool causal, double p, int64_t seed, bool bfloat16) {
    TORCH_CHECK(qkv.dim() == 2 && heads > 0 && qkv.size(1) % (3 * heads) == 0, "attention: ", qkv.sizes(), " for ",
                heads, " heads");
    TORCH_CHECK(offsets[-1].item<int64_t>() == qkv.size(0), "attention: the sequences don't add up to ", qkv.size(0),
                " rows");
    TORCH_CHECK(w.numel() == 0 || w.size(1) * 3 * heads == qkv.size(1), "attention: features ", w.sizes(), " for ",
                qkv.sizes());
    ctx->saved_data["heads"] = heads;
    ctx->saved_data["bfloat16"] = bfloat16;
    ctx->saved_data["causal"] = causal;
    ctx->saved_data["p"] = p;
    ctx->saved_data["seed"] = seed;
    const Tensor out = at::empty({qkv.size(0), qkv.size(1) / 3}, qkv.options());
    run(ctx, qkv, offsets, w, out, nullptr, nullptr);
    ctx->save_for_backward({qkv, offsets, w, out});
    return out;
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor dqkv = at::empty_like(saved[0]);
    run(ctx, saved[0], saved[1], saved[2], saved[3], grads[0].contiguous().const_data_ptr<float>(),
        dqkv.data_ptr<float>());
    return {dqkv, {}, {}, {}, {}, {}, {}, {}};
  }
};

}  // namespace

int ed_cpu_has_bfloat16() { return hasBFloat16(); }

int ed_has_bfloat16_kernels() { return &kernels(true) != &kernels(false); }

void* ed_linear(void* x, void* w, void* b, int bfloat16) {
  return handle([&] { return Linear::apply(get(x), get(w), b ? std::optional(get(b)) : std::nullopt, bfloat16 != 0); });
}

void* ed_gelu(void* x) {
  return handle([&] { return Gelu::apply(get(x).contiguous()); });
}

void* ed_dropout(void* x, double p, uint64_t seed) {
  return handle([&] { return Dropout::apply(get(x).contiguous(), p, static_cast<int64_t>(seed)); });
}

void* ed_attention(void* qkv, void* offsets, int64_t heads, void* w, int causal, double p, uint64_t seed,
                   int bfloat16) {
  return handle([&] {
    return Attention::apply(get(qkv).contiguous(), get(offsets), w ? get(w).contiguous() : at::empty({0, 0}), heads,
                            causal != 0, p, static_cast<int64_t>(seed), bfloat16 != 0);
  });
}
