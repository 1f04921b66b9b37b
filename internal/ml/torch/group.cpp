// Several processes, through c10d. Gloo carries everything, except that NCCL carries
// the gradients of a GPU where its headers were found.
#define USE_C10D_GLOO
#if defined(EDSCORE_CUDA) && __has_include(<nccl.h>) && __has_include(<crt/host_config.h>) && \
    __has_include(<nv/target>) && __has_include(<cusparse.h>) && __has_include(<cusolverDn.h>)
#define USE_C10D_NCCL
#if __has_include(<torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>)
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
using NCCL = c10d::ProcessGroupNCCL;
#else  // the latest releases have only its successor
#include <torch/csrc/distributed/c10d/nccl2/ProcessGroupNCCL.hpp>
using NCCL = c10d::nccl2::ProcessGroupNCCL;
#endif
#endif
#include <ATen/ATen.h>

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "buckets.h"
#include "internal.h"

using at::Tensor;
using namespace edscore;

namespace {
using Store = c10::intrusive_ptr<c10d::Store>;

struct Group {
  c10::intrusive_ptr<c10d::Backend> host, gpu;
};

Store& storeOf(void* s) { return *static_cast<Store*>(s); }
Group& groupOf(void* g) { return *static_cast<Group*>(g); }
GradientSum& sumOf(void* s) { return *static_cast<GradientSum*>(s); }
}  // namespace

void* ed_open_store(const char* host, int port, int serve, int64_t milliseconds) {
  return guard([&]() -> void* {
    c10d::TCPStoreOptions options;
    options.port = port;
    options.isServer = serve;
    options.waitWorkers = false;
    options.timeout = std::chrono::milliseconds(milliseconds);
    return new Store(c10::make_intrusive<c10d::TCPStore>(host, options));
  });
}

int ed_store_set(void* store, const char* key, const char* value) {
  return guard([&] {
    storeOf(store)->set(key, std::string(value));
    return 1;
  });
}

char* ed_store_get(void* store, const char* key) {
  return guard([&] { return strdup(storeOf(store)->check({key}) ? storeOf(store)->get_to_str(key).c_str() : ""); });
}

void* ed_join(void* store, const char* prefix, int rank, int size, int64_t milliseconds, [[maybe_unused]] int device) {
  return guard([&]() -> void* {
    const std::chrono::milliseconds timeout(milliseconds);
    const auto under = [&](const char* name) {
      return c10::make_intrusive<c10d::PrefixStore>(std::string(prefix) + name, storeOf(store));
    };
    auto group = std::make_unique<Group>();
    group->gpu = group->host = c10::make_intrusive<c10d::ProcessGroupGloo>(
        under("/gloo"), rank, size, c10d::ProcessGroupGloo::Options::create_default(timeout));
#ifdef USE_C10D_NCCL
    if (device >= 0) {
      const auto nccl = NCCL::Options::create();
      nccl->timeout = timeout;
      group->gpu = c10::make_intrusive<NCCL>(under("/nccl"), rank, size, nccl);
      group->gpu->setBoundDeviceId(deviceOf(device));  // the latest releases start no communicator without it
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

int ed_sum(void* g, void* data, int64_t n, int kind) {
  return guard([&] {
    std::vector<Tensor> tensors{at::from_blob(data, {n}, static_cast<at::ScalarType>(kind))};
    return int{groupOf(g).host->allreduce(tensors)->wait()};
  });
}

void* ed_begin_sum(void* g, void** weights, int n) {
  return guard([&]() -> void* { return new GradientSum(groupOf(g).gpu, getAll(weights, n)); });
}

int ed_watch_backward(void* sum, void* loss) {
  return guard([&] {
    sumOf(sum).watch(get(loss));
    return 1;
  });
}

int ed_finish_sum(void* sum, void* loss, double* had, double* early) {
  return guard([&] {
    *early = sumOf(sum).finish(get(loss), had);
    return 1;
  });
}

void ed_free_sum(void* sum) { delete &sumOf(sum); }
