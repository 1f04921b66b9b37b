// Lets gotch v0.9.1, written for libtorch 2.1, compile against later releases.
// These operators changed their signatures; edscore calls none of them.
#pragma once
#include <torch/torch.h>

namespace torch {
using at::_cslt_sparse_mm;
using at::_scaled_mm;
using at::_scaled_mm_out;

inline Tensor _cslt_sparse_mm(const Tensor&, const Tensor&, const Tensor&, bool) {
  throw std::runtime_error("_cslt_sparse_mm is not available through gotch");
}

inline std::tuple<Tensor, Tensor> _scaled_mm(const Tensor&, const Tensor&, const Tensor&,
                                             std::optional<at::ScalarType>, const Tensor&,
                                             const Tensor&, const Tensor&) {
  throw std::runtime_error("_scaled_mm is not available through gotch");
}

inline std::tuple<Tensor, Tensor> _scaled_mm_out(Tensor&, Tensor&, const Tensor&, const Tensor&,
                                                 const Tensor&, std::optional<at::ScalarType>,
                                                 const Tensor&, const Tensor&, const Tensor&) {
  throw std::runtime_error("_scaled_mm_out is not available through gotch");
}
}  // namespace torch
