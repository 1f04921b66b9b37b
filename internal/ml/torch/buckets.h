// Sums gradients over the ranks in buckets, each sent as soon as the backward pass has filled it.
#pragma once
#include <ATen/ATen.h>
#include <torch/csrc/autograd/functions/accumulate_grad.h>
#include <torch/csrc/autograd/utils/lambda_post_hook.h>

#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <unordered_map>
#include <unordered_set>

namespace edscore {

// GradientSum lasts for one step. Every rank sends every bucket, in the same order, whichever weights it reached.
class GradientSum {
  struct Bucket {
    std::vector<int> members;
    // awaited is the number of members whose gradients the backward pass has yet to give.
    int awaited = 0;
    std::vector<at::Tensor> flat;
    c10::intrusive_ptr<c10d::Work> work;
  };
  // There are about Buckets buckets, but none so small that latency would dominate.
  static constexpr int64_t Buckets = 16, LeastBucket = 1 << 18;

  const c10::intrusive_ptr<c10d::Backend> backend;
  std::vector<at::Tensor> weights;
  std::vector<bool> had;
  std::vector<Bucket> buckets;
  std::unordered_map<c10::TensorImpl*, int> bucketOf;
  size_t sent = 0;
  int64_t elements = 0, sentElements = 0, earlyElements = 0;

  // sendNext gives zeros for a weight that this rank has no gradient for.
  void sendNext() {
    const c10::AutoGradMode noGrad(false);
    Bucket& bucket = buckets[sent];
    std::vector<at::Tensor> grads;
    for (const int i : bucket.members) {
      had[i] = weights[i].grad().defined();
      grads.push_back((had[i] ? weights[i].grad() : at::zeros_like(weights[i])).reshape(-1));
    }
    bucket.flat = {at::cat(grads)};
    bucket.work = backend->allreduce(bucket.flat);
    for (const int i : bucket.members) weights[i].mutable_grad().reset();
    sentElements += bucket.flat[0].numel();
    sent++;
  }

  void arrived(int bucket) {
    earlyElements = sentElements;
    buckets[bucket].awaited--;
    while (sent < buckets.size() && buckets[sent].awaited == 0) sendNext();
  }

 public:
  // The backward pass reaches the weights in about the reverse of their order.
  GradientSum(c10::intrusive_ptr<c10d::Backend> over, std::vector<at::Tensor> all)
      : backend(std::move(over)), weights(std::move(all)), had(weights.size()) {
    for (const at::Tensor& w : weights) elements += w.numel();
    int64_t room = 0;
    for (int i = weights.size() - 1; i >= 0; i--) {
      if (room <= 0) {
        buckets.emplace_back();
        room = std::max(elements / Buckets, LeastBucket);
      }
      buckets.back().members.push_back(i);
      bucketOf[weights[i].unsafeGetTensorImpl()] = buckets.size() - 1;
      room -= weights[i].numel();
    }
  }

  // watch hooks the weights that the loss depends on. The hooks end with the loss's graph.
  void watch(const at::Tensor& loss) {
    using namespace torch::autograd;
    for (Bucket& bucket : buckets) bucket.awaited = 0;
    std::vector<Node*> stack{loss.grad_fn().get()};
    std::unordered_set<Node*> seen;
    while (!stack.empty()) {
      Node* const node = stack.back();
      stack.pop_back();
      if (!node || seen.count(node)) continue;
      seen.insert(node);
      for (const Edge& edge : node->next_edges()) stack.push_back(edge.function.get());
      const auto* const leaf = dynamic_cast<AccumulateGrad*>(node);
      const auto found = leaf ? bucketOf.find(leaf->variable.unsafeGetTensorImpl()) : bucketOf.end();
      if (found == bucketOf.end()) continue;
      const int bucket = found->second;
      buckets[bucket].awaited++;
      node->add_post_hook(
          std::make_unique<utils::LambdaPostHook>([this, bucket](const variable_list& outputs, const variable_list&) {
            arrived(bucket);
            return outputs;
          }));
    }
  }

  // finish sends the rest and then the loss, and puts the sums in their places. It sets `given` to 1 for each
  // weight that this rank had a gradient for, and returns the share that was sent before the last gradient was made.
  double finish(const at::Tensor& loss, double* given) {
    while (sent < buckets.size()) sendNext();
    std::vector<at::Tensor> losses{loss};
    const auto last = backend->allreduce(losses);
    for (const Bucket& bucket : buckets) {
      bucket.work->wait();
      int64_t start = 0;
      for (const int i : bucket.members) {
        weights[i].mutable_grad() = bucket.flat[0].narrow(0, start, weights[i].numel()).view(weights[i].sizes());
        start += weights[i].numel();
        given[i] = had[i];
      }
    }
    last->wait();
    return static_cast<double>(earlyElements) / elements;
  }
};

}  // namespace edscore
