// Counts the operators that a step launches, what it uploads, and how often it waits for the device.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/record_function.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include <atomic>
#include <set>

#include "internal.h"

using at::Tensor;
using namespace edscore;
using namespace torch::autograd;

namespace {

std::atomic<int64_t> operators, uploads, waits;
at::CallbackHandle callback;
// depth is the number of counted calls that this thread is inside. Nothing inside one is counted.
thread_local int depth = 0;

// These return a value, or a tensor of unknown size, that only the device can supply.
const std::set<std::string> waiting = {
    "aten::_local_scalar_dense", "aten::nonzero", "aten::masked_select", "aten::equal", "aten::_unique2",
};
// These launch nothing, though they are not views.
const std::set<std::string> idle = {
    "aten::empty", "aten::empty_like", "aten::empty_strided", "aten::new_empty", "aten::new_empty_strided",
    "aten::_unsafe_view", "aten::resize_",
};

// launches reports whether an operator gives the device work itself. A composite one only calls others.
bool launches(const c10::OperatorHandle& op) {
  const auto& returns = op.schema().returns();
  const bool view = !returns.empty() && returns[0].alias_info() && !returns[0].alias_info()->isWrite();
  return !view && !idle.count(op.operator_name().name) &&
         !op.hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd);
}

std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& call) {
  const auto name = call.operator_name();
  const auto op = name ? c10::Dispatcher::singleton().findSchema(*name) : std::nullopt;
  if (depth > 0 || !op || !launches(*op)) return nullptr;
  if (waiting.count(name->name)) ed_count_wait();
  ed_enter_operator();
  struct Counted : at::ObserverContext {};
  return std::make_unique<Counted>();
}

void leave(const at::RecordFunction&, at::ObserverContext* counted) {
  if (counted) ed_leave_operator();
}

// Graft puts a result that was computed from detached copies of some inputs in the graph of the inputs themselves.
struct Graft : Function<Graft> {
  struct Subgraph {
    Tensor result;
    variable_list leaves;
  };
  static Tensor forward(AutogradContext* ctx, at::TensorList, const Subgraph& graph) {
    ctx->saved_data["result"] = graph.result;
    ctx->saved_data["leaves"] = graph.leaves;
    return graph.result.detach();
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const OneOperator counted;
    variable_list result =
        grad({ctx->saved_data["result"].toTensor()}, ctx->saved_data["leaves"].toTensorVector(), grads);
    result.emplace_back();
    return result;
  }
};

}  // namespace

void ed_set_counting(int on) {
  const auto hooks = at::RecordFunctionCallback(enter, leave).scopes({at::RecordScope::FUNCTION});
  if (on) callback = at::addGlobalCallback(hooks);
  else at::removeCallback(callback);
}

ed_counts ed_get_counts() { return {operators, uploads, waits}; }

void ed_count_wait() {
  if (depth == 0) waits++;
}

void ed_enter_operator() {
  if (depth == 0) operators++;
  depth++;
}

void ed_leave_operator() { depth--; }

Upload::Upload() {
  if (depth == 0) uploads++;
  depth++;
}

void* ed_graft(void* result, void** leaves, void** inputs, int n) {
  return handle([&] {
    const Graft::Subgraph graph{get(result), getAll(leaves, n)};
    return Graft::apply(at::TensorList(getAll(inputs, n)), graph);
  });
}
