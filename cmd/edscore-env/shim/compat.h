// Lets gotch v0.9.1, written for libtorch 2.1, compile against later releases.
// These operators have since changed their signatures or been removed. edscore calls none of them,
// so each is hidden, in every release, by a function that takes any arguments and throws.
#pragma once
#include <ATen/autocast_mode.h>
#include <torch/script.h>
#include <torch/torch.h>

#define EDSCORE_UNAVAILABLE(name, ...)                                  \
  template <typename... Arguments>                                      \
  __VA_ARGS__ name(Arguments&&...) {                                    \
    throw std::runtime_error(#name " is not available through gotch");  \
  }

namespace torch {
EDSCORE_UNAVAILABLE(_cslt_sparse_mm, Tensor)
EDSCORE_UNAVAILABLE(_scaled_mm, std::tuple<Tensor, Tensor>)
EDSCORE_UNAVAILABLE(_scaled_mm_out, std::tuple<Tensor, Tensor>)
EDSCORE_UNAVAILABLE(align_tensors, std::vector<Tensor>)
EDSCORE_UNAVAILABLE(cholesky, Tensor)
EDSCORE_UNAVAILABLE(cholesky_out, Tensor)
EDSCORE_UNAVAILABLE(qr, std::tuple<Tensor, Tensor>)
EDSCORE_UNAVAILABLE(qr_out, std::tuple<Tensor, Tensor>)
}  // namespace torch

// gotch calls this one as a method, which no function can hide. Another method with its signature stands in.
#define align_as expand_as
