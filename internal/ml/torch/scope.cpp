// Each thread keeps a stack of the tensors that its open scopes own.
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "internal.h"

namespace {
thread_local std::vector<void*> owned;
thread_local int depth = 0;
thread_local char* error = nullptr;
}  // namespace

void edscore::fail(const char* message) {
  free(std::exchange(error, strdup(message)));
}

char* ed_error() { return std::exchange(error, nullptr); }

size_t ed_open() {
  depth++;
  return owned.size();
}

void ed_close(size_t mark, void** keep, int n) {
  for (size_t i = mark; i < owned.size(); i++) {
    if (std::find(keep, keep + n, owned[i]) != keep + n) owned[mark++] = owned[i];
    else delete static_cast<at::Tensor*>(owned[i]);
  }
  owned.resize(mark);
  depth--;
}

int ed_own(void* t) {
  if (depth == 0) {
    delete static_cast<at::Tensor*>(t);
    edscore::fail("a tensor was made outside torch.Do");
    return 0;
  }
  owned.push_back(t);
  return 1;
}

int ed_grad_enabled() { return c10::GradMode::is_enabled(); }

void ed_set_grad(int on) { c10::GradMode::set_enabled(on); }
