// Several processes, through c10d. Gloo carries everything, except that NCCL carries
// the gradients of a GPU where its headers were at hand.
#define USE_C10D_GLOO
#if defined(EDSCORE_CUDA) && __has_include(<nccl.h>) && __has_include(<crt/host_config.h>) && \
    __has_include(<nv/target>) && __has_include(<cusparse.h>) && __has_include(<cusolverDn.h>)
#define USE_C10D_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif
#include <ATen/ATen.h>

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "bridge.h"

using at::Tensor;
using edscore::guard;

namespace {
struct Group {
  c10::intrusive_ptr<c10d::Backend> host, gpu;
};

// A bucket of 32 MiB is large enough for latency not to matter, and is on its way while the next is filled.
constexpr int64_t kBucket = 8 << 20;

Group& groupOf(void* g) { return *static_cast<Group*>(g); }
}  // namespace

void* ed_join(const char* host, int port, int serve, const char* prefix, int rank, int size, int64_t milliseconds,
              [[maybe_unused]] int device) {
  return guard([&]() -> void* {
    const std::chrono::milliseconds timeout(milliseconds);
    c10d::TCPStoreOptions options;
    options.port = port;
    options.isServer = serve;
    options.waitWorkers = false;
    options.timeout = timeout;
    const auto store = c10::make_intrusive<c10d::TCPStore>(host, options);
    const auto under = [&](const char* name) {
      return c10::make_intrusive<c10d::PrefixStore>(std::string(prefix) + name, store);
    };
    auto group = std::make_unique<Group>();
    group->gpu = group->host = c10::make_intrusive<c10d::ProcessGroupGloo>(
        under("/gloo"), rank, size, c10d::ProcessGroupGloo::Options::create_default(timeout));
#ifdef USE_C10D_NCCL
    if (device >= 0) {
      const auto nccl = c10d::ProcessGroupNCCL::Options::create();
      nccl->timeout = timeout;
      group->gpu = c10::make_intrusive<c10d::ProcessGroupNCCL>(under("/nccl"), rank, size, nccl);
    }
#endif
    return group.release();
  });
}

int ed_uses_nccl(void* g) { return groupOf(g).gpu != groupOf(g).host; }

int ed_broadcast(void* g, void* data, int64_t bytes) {
  return guard([&] {
    std::vector<Tensor> tensors{at::from_blob(data, {bytes}, at::kByte)};
    return int{groupOf(g).host->broadcast(tensors)->wait()};
  });
}

int ed_sum(void* g, double* data, int64_t n) {
  return guard([&] {
    std::vector<Tensor> tensors{at::from_blob(data, {n}, at::kDouble)};
    return int{groupOf(g).host->allreduce(tensors)->wait()};
  });
}

int ed_sum_gradients(void* g, void** weights, int n) {
  return guard([&] {
    c10::AutoGradMode noGrad(false);
    const auto weight = [&](int i) -> Tensor& { return *static_cast<Tensor*>(weights[i]); };
    std::vector<c10::intrusive_ptr<c10d::Work>> pending;
    for (int first = 0, end = 0; first < n; first = end) {
      std::vector<int64_t> sizes;
      int64_t total = 0;
      for (; end < n && total < kBucket; total += sizes.back()) sizes.push_back(weight(end++).numel());
      std::vector<Tensor> bucket{at::empty({total}, weight(first).options())};
      for (const Tensor& piece : bucket[0].split(sizes)) {
        Tensor& w = weight(first++);
        const Tensor place = piece.view(w.sizes());
        w.mutable_grad() = w.grad().defined() ? place.copy_(w.grad()) : place.zero_();
      }
      pending.push_back((bucket[0].is_cuda() ? groupOf(g).gpu : groupOf(g).host)->allreduce(bucket));
    }
    for (const auto& work : pending) work->wait();
    return 1;
  });
}
