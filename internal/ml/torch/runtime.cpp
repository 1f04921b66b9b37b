// Memory, tensors from the host, seeded noise, gradients and Adam.
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/GradMode.h>
#include <torch/version.h>

#include <cstring>
#include <list>
#include <map>

#include "internal.h"

using at::Tensor;
using namespace edscore;

namespace {

constexpr size_t Aggregate = static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE);

// Pinned memory is never given back. Anything larger than this is a weight, which goes up once.
constexpr int64_t MostPinned = 16 << 20;

using Shelf = std::list<Tensor>;

// Quiet drops the warnings that libtorch would print on this thread, while it lasts.
struct Quiet : c10::WarningHandler {
  c10::WarningUtils::WarningHandlerGuard installed{this};
  void process(const c10::Warning&) override {}
};

}  // namespace

const char* ed_version() { return TORCH_VERSION; }

int ed_cuda_version() { return at::Context::hasCUDART() ? at::Context::versionCUDART() / 1000 : 0; }

int ed_threads() { return at::get_num_threads(); }

int64_t ed_peak_memory(int device) {
  return guard([&]() -> int64_t {
    return c10::getDeviceAllocator(deviceOf(device).type())->getDeviceStats(device).allocated_bytes[Aggregate].peak;
  });
}

int64_t ed_free_memory(int device) {
  return guard([&]() -> int64_t {
    at::globalContext().lazyInitDevice(at::kCUDA);
    c10::DeviceAllocator* const allocator = c10::getDeviceAllocator(at::kCUDA);
    const auto stats = allocator->getDeviceStats(device);
    const int64_t cached = stats.reserved_bytes[Aggregate].current - stats.allocated_bytes[Aggregate].current;
    return allocator->getMemoryInfo(device).first + cached;
  });
}

int ed_device(void* t) { return get(t).is_cuda() ? get(t).get_device() : -1; }

void* ed_tensor(const void* data, const int64_t* shape, int dims, int kind, int device) {
  return handle([&] {
    const Upload counted;
    const at::IntArrayRef sizes(shape, dims);
    const auto type = static_cast<at::ScalarType>(kind);
    const int64_t bytes = c10::multiply_integers(sizes) * c10::elementSize(type);
    // libtorch doesn't reuse pinned memory until the copy from it has ended, so nothing need wait here.
    const bool pinned = device >= 0 && bytes <= MostPinned;
    if (pinned) at::globalContext().lazyInitDevice(at::kCUDA);
    const Tensor host = at::empty(sizes, at::dtype(type).pinned_memory(pinned));
    if (bytes > 0) std::memcpy(host.data_ptr(), data, bytes);
    return host.to(deviceOf(device), type, /*non_blocking=*/pinned);
  });
}

void* ed_uniform(const int64_t* shape, int dims, uint64_t seed, int device) {
  return handle([&] {
    // The CPU's generator reads only the low half of its seed.
    at::Generator generator = at::globalContext().defaultGenerator(deviceOf(device)).clone();
    generator.set_current_seed(seed ^ (seed >> 32));
    return at::rand(at::IntArrayRef(shape, dims), generator, at::device(deviceOf(device)));
  });
}

// A shelf is dressed as a tensor of one byte, so that a scope can own it.
void* ed_shelf() {
  return handle(
      [] { return at::from_blob(new Shelf, {1}, [](void* shelf) { delete static_cast<Shelf*>(shelf); }, at::kByte); });
}

void* ed_shelve(void* shelf, void* t) { return &static_cast<Shelf*>(get(shelf).data_ptr())->emplace_back(get(t)); }

void* ed_lstm(void* x, void** weights) {
  return handle([&] {
    const NoAutocast exact;
    const Quiet quiet;  // cuDNN copies the weights into one piece, and says so in every call
    at::globalContext().setAllowTF32CuDNN(false);  // which keeps only ten bits, and is on by default
    const Tensor input = get(x).to(at::kFloat), zero = input.new_zeros({1, input.size(0), get(weights[1]).size(1)});
    return std::get<0>(at::lstm(input, {zero, zero}, getAll(weights, 4), /*has_biases=*/true, /*num_layers=*/1,
                                /*dropout=*/0,
                                /*train=*/c10::GradMode::is_enabled(), /*bidirectional=*/false, /*batch_first=*/true));
  });
}

int ed_backward(void* t, void* grad) {
  return guard([&] {
    const NoAutocast asForward;  // each gradient has the type that its operator ran in
    if (get(t).requires_grad()) get(t).backward(grad ? get(grad) : Tensor());
    return 1;
  });
}

int ed_assign(void* t, void* from) {
  return guard([&] {
    const c10::AutoGradMode noGrad(false);
    TORCH_CHECK(get(t).sizes() == get(from).sizes(), "assigning shape ", get(from).sizes(), " to ", get(t).sizes());
    get(t).copy_(get(from));
    return 1;
  });
}

int ed_move_toward(void** tensors, void** targets, int n, double share) {
  return guard([&] {
    const c10::AutoGradMode noGrad(false);
    at::_foreach_lerp_(getAll(tensors, n), getAll(targets, n), share);
    return 1;
  });
}

void ed_drop_grad(void* t) { get(t).mutable_grad().reset(); }

void* ed_gradient_norm(void** weights, int n, int together) {
  return handle([&] {
    std::vector<Tensor> grads, squares;
    for (int i = 0; i < n; i++) grads.push_back(get(weights[i]).grad().contiguous());
    if (together) return at::linalg_vector_norm(at::stack(at::_foreach_norm(grads)));
    for (const Tensor& g : grads) squares.push_back(at::dot(g.view(-1), g.view(-1)));
    return at::stack(squares).sum().sqrt();
  });
}

int ed_adam(void** weights, void** first, void** second, const double* rates, const double* decays,
            const int64_t* steps, int n, double beta1, double beta2, double eps, void* divisor) {
  return guard([&] {
    const c10::AutoGradMode noGrad(false);
    struct Group {
      std::vector<Tensor> weights, grads, first, second, steps;
    };
    std::map<std::pair<double, double>, Group> groups;
    std::map<int64_t, Tensor> counts;  // most weights have taken the same number of steps
    for (int i = 0; i < n; i++) {
      Tensor& w = get(weights[i]);
      Tensor& count = counts[steps[i]];
      if (!count.defined()) count = at::full({}, static_cast<double>(steps[i]), w.options());
      Group& g = groups[{rates[i], decays[i]}];
      g.weights.push_back(w);
      g.grads.push_back(w.grad().contiguous());
      g.first.push_back(get(first[i]));
      g.second.push_back(get(second[i]));
      g.steps.push_back(count);
      w.mutable_grad().reset();
    }
    const std::optional<Tensor> scale = divisor ? std::optional(get(divisor)) : std::nullopt;
    for (auto& [key, g] : groups)
      at::_fused_adamw_(g.weights, g.grads, g.first, g.second, {}, g.steps, key.first, beta1, beta2, key.second, eps,
                        /*amsgrad=*/false, /*maximize=*/false, scale, {});
    return 1;
  });
}
