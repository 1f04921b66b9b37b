// Tensors from memory, seeded noise, gradients and Adam.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/GradMode.h>
#include <malloc.h>
#include <torch/version.h>

#include <cstring>
#include <map>

#include "bridge.h"

using at::Tensor;
using edscore::guard;

namespace {
Tensor& get(void* t) { return *static_cast<Tensor*>(t); }
at::Device deviceOf(int index) { return index < 0 ? at::Device(at::kCPU) : at::Device(at::kCUDA, index); }
}  // namespace

const char* ed_version() { return TORCH_VERSION; }

int ed_threads() { return at::get_num_threads(); }

void ed_hold_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
#endif
}

void ed_release_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

int64_t ed_peak_memory(int device) {
  return guard([&]() -> int64_t {
    const auto stats = c10::getDeviceAllocator(deviceOf(device).type())->getDeviceStats(device);
    return stats.allocated_bytes[static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE)].peak;
  });
}

int ed_device(void* t) { return get(t).is_cuda() ? get(t).get_device() : -1; }

void* ed_tensor(const void* data, const int64_t* shape, int dims, int kind, int device) {
  return guard([&]() -> void* {
    const Tensor t = at::empty({shape, shape + dims}, static_cast<at::ScalarType>(kind));
    if (t.numel() > 0) std::memcpy(t.data_ptr(), data, t.nbytes());
    return new Tensor(t.to(deviceOf(device)));
  });
}

void* ed_uniform(const int64_t* shape, int dims, uint64_t seed, int device) {
  return guard([&]() -> void* {
    // The CPU's generator reads only the low half of its seed.
    at::Generator generator = at::globalContext().defaultGenerator(deviceOf(device)).clone();
    generator.set_current_seed(seed ^ (seed >> 32));
    return new Tensor(at::rand(at::IntArrayRef(shape, dims), generator, at::device(deviceOf(device))));
  });
}

int ed_backward(void* t, void* grad) {
  return guard([&] {
    if (get(t).requires_grad()) get(t).backward(grad ? get(grad) : Tensor());
    return 1;
  });
}

int ed_assign(void* t, void* from, double share) {
  return guard([&] {
    c10::AutoGradMode noGrad(false);
    TORCH_CHECK(get(t).sizes() == get(from).sizes(), "assigning shape ", get(from).sizes(), " to ", get(t).sizes());
    if (share == 1) get(t).copy_(get(from));
    else get(t).lerp_(get(from), share);
    return 1;
  });
}

void ed_drop_grad(void* t) { get(t).mutable_grad().reset(); }

void* ed_adam(void** params, void** first, void** second, const double* rates, const double* decays,
              const int64_t* steps, int n, double beta1, double beta2, double eps, double clip) {
  return guard([&]() -> void* {
    c10::AutoGradMode noGrad(false);
    struct Group {
      std::vector<Tensor> params, grads, first, second, steps;
    };
    std::map<std::pair<double, double>, Group> groups;
    std::vector<Tensor> grads;
    for (int i = 0; i < n; i++) {
      Tensor& p = get(params[i]);
      Group& g = groups[{rates[i], decays[i]}];
      grads.push_back(p.grad().contiguous());
      g.params.push_back(p);
      g.grads.push_back(grads.back());
      g.first.push_back(get(first[i]));
      g.second.push_back(get(second[i]));
      g.steps.push_back(at::full({}, static_cast<double>(steps[i]), p.options()));
      p.mutable_grad().reset();
    }
    std::vector<Tensor> squares;
    for (const Tensor& g : grads) squares.push_back(at::dot(g.view(-1), g.view(-1)));
    const Tensor norm = at::stack(squares).sum().sqrt();
    std::optional<Tensor> divisor;
    if (clip > 0) divisor = ((norm + 1e-6) / clip).clamp_min(1);
    for (auto& [key, g] : groups)
      at::_fused_adamw_(g.params, g.grads, g.first, g.second, {}, g.steps, key.first, beta1, beta2, key.second, eps,
                        false, false, divisor, {});
    return new Tensor(norm);
  });
}
