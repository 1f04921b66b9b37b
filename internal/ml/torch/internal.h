// What the C++ files share.
#pragma once
#include <ATen/core/Tensor.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <exception>
#include <vector>

#include "bridge.h"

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

// handle guards f, and hands the tensor that it returns to Go.
template <typename F>
void* handle(F f) {
  return guard([&]() -> void* { return new at::Tensor(f()); });
}

inline at::Tensor& get(void* t) { return *static_cast<at::Tensor*>(t); }

inline std::vector<at::Tensor> getAll(void** handles, int n) {
  std::vector<at::Tensor> tensors;
  for (int i = 0; i < n; i++) tensors.push_back(get(handles[i]));
  return tensors;
}

inline at::Device deviceOf(int index) { return index < 0 ? at::Device(at::kCPU) : at::Device(at::kCUDA, index); }

// NoAutocast leaves the types of operands as they are, while it lasts.
struct NoAutocast {
  c10::impl::ExcludeDispatchKeyGuard excluded{c10::autocast_dispatch_keyset};
};

// OneOperator counts as one operator, whatever runs on this thread while it lasts. An Upload counts as an upload.
struct OneOperator {
  OneOperator() { ed_enter_operator(); }
  ~OneOperator() { ed_leave_operator(); }
};
struct Upload {
  Upload();
  ~Upload() { ed_leave_operator(); }
};

}  // namespace edscore
