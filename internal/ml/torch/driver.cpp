// NVIDIA's driver and NVRTC, its compiler, which every CUDA build of libtorch brings.
// They are loaded when first needed, so that the program starts without them and builds without their headers.
#include "driver.h"

#include <c10/core/DeviceGuard.h>
#include <dlfcn.h>

#include <string>

using namespace edscore;

namespace {

// Library calls the functions of a C library that all return zero for success.
class Library {
  void* loaded;

 public:
  explicit Library(const char* name) : loaded(dlopen(name, RTLD_NOW)) { TORCH_CHECK(loaded, dlerror()); }

  template <typename... Arguments>
  auto find(const char* name) const {
    void* const function = dlsym(loaded, name);
    TORCH_CHECK(function, "there is no function ", name);
    return reinterpret_cast<int (*)(Arguments...)>(function);
  }

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const int status = find<Arguments...>(name)(arguments...);
    TORCH_CHECK(status == 0, name, " failed with status ", status);
  }
};

const Library& driver() {
  static const Library library("libcuda.so.1");
  return library;
}

// libtorch's own stub knows which release of NVRTC came with it, and where that is.
const Library& nvrtc() {
  static const Library library("libcaffe2_nvrtc.so");
  return library;
}

constexpr void* Nothing = nullptr;

// These numbers are those of cuda.h.
constexpr int ProcessorCount = 16, CapabilityMajor = 75, CapabilityMinor = 76, MaxDynamicSharedBytes = 8;

int driverDevice(int index) {
  int device;
  driver().call("cuInit", 0u);
  driver().call("cuDeviceGet", &device, index);
  return device;
}

int attribute(int index, int which) {
  int value;
  driver().call("cuDeviceGetAttribute", &value, which, driverDevice(index));
  return value;
}

int capability(int device) { return 10 * attribute(device, CapabilityMajor) + attribute(device, CapabilityMinor); }

// output returns the "ProgramLog" or the "CUBIN" of a compilation.
std::string output(void* compilation, const std::string& what) {
  size_t size;
  nvrtc().call(("nvrtcGet" + what + "Size").c_str(), compilation, &size);
  std::string bytes(size, '\0');
  nvrtc().call(("nvrtcGet" + what).c_str(), compilation, bytes.data());
  return bytes;
}

std::string compile(const char* source, const char* name, int device) {
  void* compilation;
  nvrtc().call("nvrtcCreateProgram", &compilation, source, name, /*headers=*/0, Nothing, Nothing);
  const std::string architecture = "--gpu-architecture=sm_" + std::to_string(capability(device));
  const char* options[] = {"--std=c++17", architecture.c_str()};
  const bool compiled = nvrtc().find<void*, int, const char**>("nvrtcCompileProgram")(compilation, 2, options) == 0;
  const std::string result = output(compilation, compiled ? "CUBIN" : "ProgramLog");
  nvrtc().call("nvrtcDestroyProgram", &compilation);
  TORCH_CHECK(compiled, "compiling ", name, ": ", result.c_str());
  return result;
}

}  // namespace

int ed_capability(int device) {
  return guard([&] { return capability(device); });
}

// The source has the kernels NAMEForward and NAMEBackward, and the constant sharedBytes. The program is never freed.
void* ed_compile(const char* source, const char* name, int device) {
  return guard([&]() -> void* {
    const c10::DeviceGuard restore(deviceOf(device));
    Program p{};
    p.device = device;
    p.processors = attribute(device, ProcessorCount);
    driver().call("cuDevicePrimaryCtxRetain", &p.context, driverDevice(device));  // the one that libtorch uses
    driver().call("cuCtxSetCurrent", p.context);
    void* module;
    driver().call("cuModuleLoadData", &module, compile(source, name, device).data());
    uint64_t address;
    driver().call("cuModuleGetGlobal_v2", &address, Nothing, module, "sharedBytes");
    driver().call("cuMemcpyDtoH_v2", &p.sharedBytes, address, sizeof p.sharedBytes);
    const auto find = [&](const char* suffix) {
      void* kernel;
      driver().call("cuModuleGetFunction", &kernel, module, (std::string(name) + suffix).c_str());
      driver().call("cuFuncSetAttribute", kernel, MaxDynamicSharedBytes, p.sharedBytes);
      return kernel;
    };
    p.forward = find("Forward");
    p.backward = find("Backward");
    return new Program(p);
  });
}

// Kernels go on the default stream, the only one that edscore has libtorch use.
void Program::launchWith(void* kernel, int64_t blocks, void** arguments) const {
  using Size = unsigned;
  static const auto setContext = driver().find<void*>("cuCtxSetCurrent");
  static const auto start =
      driver().find<void*, Size, Size, Size, Size, Size, Size, Size, void*, void**, void**>("cuLaunchKernel");
  const OneOperator counted;
  const c10::DeviceGuard restore(deviceOf(device));
  int status = setContext(context);
  if (status == 0)
    status = start(kernel, blocks, 1, 1, 32 * Warps, 1, 1, sharedBytes, /*stream=*/nullptr, arguments, nullptr);
  TORCH_CHECK(status == 0, "launching a kernel failed with status ", status);
}
