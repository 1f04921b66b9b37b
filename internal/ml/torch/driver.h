// Launches the kernels of the folder cuda, once ed_compile has built them for a GPU.
#pragma once
#include "internal.h"

namespace edscore {

// Warps is that of cuda/warp.cuh: the size of every block of threads.
constexpr int Warps = 8;

// Program is an operator's two kernels, for one GPU and one shape.
struct Program {
  void *context, *forward, *backward;
  int device, sharedBytes, processors;

  // launch takes tensors, which become pointers, and numbers of exactly the types that the kernel has.
  template <typename... Arguments>
  void launch(void* kernel, int64_t blocks, const Arguments&... arguments) const {
    const auto start = [&](auto... values) {
      void* addresses[] = {&values...};
      launchWith(kernel, blocks, addresses);
    };
    start(value(arguments)...);
  }

 private:
  void launchWith(void* kernel, int64_t blocks, void** arguments) const;
  void* value(const at::Tensor& t) const {
    TORCH_CHECK(t.is_contiguous() && t.get_device() == device, "a kernel needs contiguous tensors on its own GPU");
    return t.data_ptr();
  }
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Number value(Number x) const {
    return x;
  }
};

}  // namespace edscore
