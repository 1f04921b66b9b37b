// Autocast, and products with weights that were rounded beforehand.
#include <ATen/ATen.h>
#include <ATen/autocast_mode.h>
#include <torch/csrc/autograd/custom_function.h>

#include "internal.h"

using at::Tensor;
using namespace edscore;
using namespace torch::autograd;

namespace {

thread_local int bfloat16 = 0;

// wideProduct is a·b in float32, for factors in bfloat16. Only a GPU has one operator for that.
Tensor wideProduct(const Tensor& a, const Tensor& b) {
  const OneOperator counted;
  return a.is_cuda() ? at::mm(a, b, at::kFloat) : at::mm(a, b).to(at::kFloat);
}

// RoundedLinear multiplies by the rounded copies, and gives the gradients to the weights that they were rounded from.
struct RoundedLinear : Function<RoundedLinear> {
  struct Copies {
    Tensor weight, bias;
  };
  static Tensor forward(AutogradContext* ctx, const Tensor& x, const Tensor&, const Tensor&, const Copies& rounded) {
    ctx->save_for_backward({x, rounded.weight});
    return at::addmm(rounded.bias, x, rounded.weight.t());
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor dy = grads[0].contiguous();
    return {ctx->needs_input_grad(0) ? at::mm(dy, saved[1]) : Tensor(),
            ctx->needs_input_grad(1) ? wideProduct(dy.t(), saved[0]) : Tensor(),
            ctx->needs_input_grad(2) ? dy.sum(0, /*keepdim=*/false, at::kFloat) : Tensor(),
            Tensor()};
  }
};

}  // namespace

int ed_bfloat16() { return bfloat16; }

void ed_set_bfloat16(int on) {
  bfloat16 = on;
  // The cache would hand a weight that was rounded without gradients to a pass that needs them.
  at::autocast::set_autocast_cache_enabled(false);
  for (const at::DeviceType type : {at::kCUDA, at::kCPU}) {
    at::autocast::set_autocast_dtype(type, at::kBFloat16);
    at::autocast::set_autocast_enabled(type, on);
  }
}

void* ed_rounded_linear(void* x, void* w, void* b, void* roundedW, void* roundedB) {
  return handle([&] {
    const NoAutocast alreadyRounded;
    return RoundedLinear::apply(get(x).to(at::kBFloat16), get(w), get(b),
                                RoundedLinear::Copies{get(roundedW), get(roundedB)});
  });
}

int ed_copy_all(void** to, void** from, int n) {
  return guard([&] {
    const c10::AutoGradMode noGrad(false);
    at::_foreach_copy_(getAll(to, n), getAll(from, n));
    return 1;
  });
}
