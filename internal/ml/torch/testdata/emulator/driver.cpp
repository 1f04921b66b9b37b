// Stands in for NVIDIA's driver and for NVRTC. A "cubin" is the path of a library that g++ has
// built from a kernel's source and device.h, in the folder that EDSCORE_EMULATOR names.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

extern "C" {

int nvrtcCreateProgram(std::string** path, const char* source, const char* name, int, const char**, const char**) {
  static int count = 0;
  *path = new std::string(std::getenv("EDSCORE_EMULATOR") + ("/" + std::to_string(count++)));
  std::ofstream(**path + ".cpp") << source << "LAUNCHER(" << name << "Forward) LAUNCHER(" << name << "Backward)\n";
  return 0;
}

int nvrtcCompileProgram(std::string* path, int, const char**) {
  const std::string flags =
      "-std=c++17 -O1 -w -fno-strict-aliasing -fno-gnu-unique -shared -fPIC -include testdata/emulator/device.h";
  return std::system(("g++ " + flags + " '" + *path + ".cpp' -o '" + *path + "'").c_str());
}

int nvrtcGetCUBINSize(std::string* path, size_t* size) {
  *size = path->size() + 1;
  return 0;
}

int nvrtcGetCUBIN(std::string* path, char* bytes) {
  std::strcpy(bytes, path->c_str());
  return 0;
}

int nvrtcDestroyProgram(std::string** path) {
  delete *path;
  return 0;
}

int cuModuleLoadData(void** module, const char* path) {
  *module = dlopen(path, RTLD_NOW);
  return *module == nullptr;
}

int cuModuleGetGlobal_v2(void** address, size_t*, void* module, const char* name) {
  *address = dlsym(module, name);
  return *address == nullptr;
}

int cuModuleGetFunction(void** kernel, void* module, const char* name) {
  *kernel = dlsym(module, (std::string("launch_") + name).c_str());
  return *kernel == nullptr;
}

int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return 0;
}

int cuLaunchKernel(void (*launch)(int, void**), unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                   unsigned, unsigned sharedBytes, void*, void** arguments, void**) {
  if (threads != 256 || sharedBytes > 99 << 10) return 1;
  launch(blocks, arguments);
  return 0;
}

// With two processors, a warp takes several rows even of a small input.
int cuDeviceGetAttribute(int* value, int, int) {
  *value = 2;
  return 0;
}

int cuInit() { return 0; }
int cuDeviceGet() { return 0; }
int cuDevicePrimaryCtxRetain() { return 0; }
int cuCtxSetCurrent() { return 0; }
int cuFuncSetAttribute() { return 0; }
}
