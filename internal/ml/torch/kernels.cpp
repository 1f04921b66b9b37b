// The GPU kernels of the folder cuda as differentiable operators.
#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include "driver.h"

using at::Tensor;
using namespace edscore;
using namespace torch::autograd;

namespace {

const Program& remember(AutogradContext* ctx, void* program) {
  ctx->saved_data["program"] = reinterpret_cast<int64_t>(program);
  return *static_cast<Program*>(program);
}

const Program& recall(AutogradContext* ctx) { return *reinterpret_cast<Program*>(ctx->saved_data["program"].toInt()); }

Tensor as(at::ScalarType type, const Tensor& t) { return t.to(type).contiguous(); }

// rowBlocks gives each row a warp, up to so many blocks for each of the GPU's processors.
int64_t rowBlocks(const Program& p, int64_t rows, int perProcessor) {
  return std::clamp<int64_t>((rows + Warps - 1) / Warps, 1, p.processors * perProcessor);
}

struct Favor : Function<Favor> {
  static Tensor forward(AutogradContext* ctx, const Tensor& qkv, const Tensor& offsets, const Tensor& w, int heads,
                        void* program) {
    TORCH_CHECK(qkv.size(1) == 3 * heads * w.size(1), "attention: features ", w.sizes(), " for ", qkv.sizes());
    const int64_t jobs = (offsets.numel() - 1) * heads;
    const Tensor out = qkv.new_empty({qkv.size(0), qkv.size(1) / 3}),
                 summaries = qkv.new_empty({jobs, w.size(0), w.size(1)});
    const Tensor totals = w.new_empty({jobs, w.size(0)}), denominators = w.new_empty({qkv.size(0), heads});
    const Program& p = remember(ctx, program);
    p.launch(p.forward, jobs, qkv, offsets, heads, w, out, summaries, totals, denominators);
    ctx->save_for_backward({qkv, offsets, w, out, summaries, totals, denominators});
    return out;
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor &qkv = saved[0], &offsets = saved[1], &w = saved[2], &out = saved[3];
    const Tensor &summaries = saved[4], &totals = saved[5], &denominators = saved[6];
    const Tensor dqkv = at::empty_like(qkv);
    const int heads = denominators.size(1);
    const Program& p = recall(ctx);
    p.launch(p.backward, summaries.size(0), qkv, offsets, heads, w, out, summaries, totals, denominators,
             grads[0].contiguous(), at::empty_like(denominators), dqkv);
    return {dqkv, {}, {}, {}, {}};
  }
};

struct AddNorm : Function<AddNorm> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& branch, const Tensor& weight,
                        const Tensor& bias, float rate, int64_t seed, float epsilon, void* program) {
    TORCH_CHECK(x.sizes() == branch.sizes() && x.size(1) == weight.numel() && x.size(1) == bias.numel(),
                "normalising ", x.sizes(), " plus ", branch.sizes(), " with weights ", weight.sizes());
    const Tensor y = at::empty_like(x);
    const int rows = x.size(0);
    const Program& p = remember(ctx, program);
    p.launch(p.forward, rowBlocks(p, rows, 8), rows, x, branch, rate, seed, epsilon, weight, bias, y);
    ctx->save_for_backward({x, branch, weight});
    ctx->saved_data["rate"] = rate;
    ctx->saved_data["seed"] = seed;
    ctx->saved_data["epsilon"] = epsilon;
    return y;
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor &x = saved[0], &branch = saved[1], &weight = saved[2];
    const Tensor dx = at::empty_like(x), dbranch = at::empty_like(x), dparameters = weight.new_zeros({2, x.size(1)});
    const float rate = ctx->saved_data["rate"].toDouble(), epsilon = ctx->saved_data["epsilon"].toDouble();
    const int rows = x.size(0);
    const Program& p = recall(ctx);
    p.launch(p.backward, rowBlocks(p, rows, 2), rows, x, branch, rate, ctx->saved_data["seed"].toInt(), epsilon, weight,
             grads[0].contiguous(), dx, dbranch, dparameters);
    return {dx, dbranch, dparameters[0], dparameters[1], {}, {}, {}, {}};
  }
};

struct ScaleNorm : Function<ScaleNorm> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor& gain, float least, void* program) {
    const Tensor y = at::empty_like(x, at::kBFloat16);
    const int rows = x.size(0);
    const Program& p = remember(ctx, program);
    p.launch(p.forward, rowBlocks(p, rows, 8), rows, x, gain, least, y);
    ctx->save_for_backward({x, gain});
    ctx->saved_data["least"] = least;
    return y;
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor &x = saved[0], &gain = saved[1];
    const Tensor dx = at::empty_like(x), dgain = at::zeros_like(gain);
    const float least = ctx->saved_data["least"].toDouble();
    const int rows = x.size(0);
    const Program& p = recall(ctx);
    p.launch(p.backward, rowBlocks(p, rows, 8), rows, x, gain, least, grads[0].contiguous(), dx, dgain);
    return {dx, dgain, {}, {}};
  }
};

}  // namespace

void* ed_favor(void* program, void* qkv, void* offsets, int64_t heads, void* w) {
  return handle(
      [&] { return Favor::apply(as(at::kBFloat16, get(qkv)), get(offsets), as(at::kFloat, get(w)), heads, program); });
}

void* ed_add_norm(void* program, void* x, void* branch, double p, uint64_t seed, void* weight, void* bias,
                  double epsilon) {
  return handle([&] {
    return AddNorm::apply(as(at::kBFloat16, get(x)), as(at::kBFloat16, get(branch)), as(at::kFloat, get(weight)),
                          as(at::kFloat, get(bias)), p, static_cast<int64_t>(seed), epsilon, program);
  });
}

void* ed_scale_norm(void* program, void* x, void* gain, double least) {
  return handle([&] { return ScaleNorm::apply(as(at::kFloat, get(x)), as(at::kFloat, get(gain)), least, program); });
}
