// How many threads an operation on the CPU uses, and how they wait for the next one.
#include <ATen/Parallel.h>
#include <dlfcn.h>
#include <omp.h>

#include <future>
#include <memory>
#include <thread>

#include "internal.h"

namespace {

// Idlers is a team of sleeping OpenMP threads. GNU's runtime stops spinning while it has more threads than
// there are processors, and has no other way to be told so once the process has started.
class Idlers {
 public:
  Idlers() : leader([ended = end.get_future().share()] {
#pragma omp parallel num_threads(omp_get_num_procs() + 1)
    ended.wait();
  }) {}
  ~Idlers() {
    end.set_value();
    leader.join();
  }

 private:
  std::promise<void> end;
  std::thread leader;
};

}  // namespace

int ed_threads() { return at::get_num_threads(); }

int ed_set_threads(int n) {
  return edscore::guard([&] {
    at::set_num_threads(n);
    return 1;
  });
}

int ed_set_spinning(int on) {
  // LLVM's runtime has a setting, in milliseconds, for the calling thread's team.
  static const auto setBlockTime = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "kmp_set_blocktime"));
  static const auto getBlockTime = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "kmp_get_blocktime"));
  static const int usualBlockTime = getBlockTime ? getBlockTime() : 0;
  thread_local std::unique_ptr<Idlers> idlers;
  return edscore::guard([&] {
    if (setBlockTime) {
      setBlockTime(on ? usualBlockTime : 0);
    } else {
      idlers = on ? nullptr : std::make_unique<Idlers>();
    }
    return 1;
  });
}
