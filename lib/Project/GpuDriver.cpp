#include "Project/GpuDriver.h"

#include "Support/Error.h"
#include "Support/Strings.h"

#include <array>
#include <cstdlib>
#include <dlfcn.h>

namespace cuarch {
namespace {

/// The values of CUdevice_attribute.
constexpr int smCountAttribute = 16;
constexpr int majorAttribute = 75;
constexpr int minorAttribute = 76;

template <class... Arguments>
auto driverFunction(void *library, const char *name) -> int (*)(Arguments...) {
  void *address = dlsym(library, name);
  if (!address)
    throw Error(concat("the driver has no ", name));
  return reinterpret_cast<int (*)(Arguments...)>(address);
}

} // namespace

template <class... Arguments> void GpuDriver::call(const char *name, Arguments... arguments) const {
  if (const int status = driverFunction<Arguments...>(library_, name)(arguments...); status != 0) {
    const char *text = nullptr;
    driverFunction<int, const char **>(library_, "cuGetErrorString")(status, &text);
    throw DriverError(concat(name, ": ", text ? text : "error", " (", status, ')'), status);
  }
}

GpuDriver::GpuDriver() {
  // Otherwise the driver puts off loading each kernel until its first launch. It reads this once,
  // so it is set even where the GPUs are only listed.
  setenv("CUDA_MODULE_LOADING", "EAGER", /*replace=*/1);
  // It is never closed, since the driver leaves threads running.
  library_ = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library_)
    throw Error("no NVIDIA driver is installed");
  call("cuInit", 0U);
}

std::optional<Version> GpuDriver::release() const {
  constexpr const char *name = "cuDriverGetVersion";
  if (!dlsym(library_, name))
    return std::nullopt;
  int number = 0;
  call(name, &number);
  return Version{static_cast<unsigned>(number / 1000), static_cast<unsigned>(number % 1000 / 10)};
}

std::vector<GpuDriver::Device> GpuDriver::devices() const {
  int count = 0;
  call("cuDeviceGetCount", &count);
  std::vector<Device> found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int handle = 0;
    call("cuDeviceGet", &handle, ordinal);
    const auto attribute = [&](int which) {
      int value = 0;
      call("cuDeviceGetAttribute", &value, which, handle);
      return static_cast<unsigned>(value);
    };
    std::array<char, 256> name{};
    call("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), handle);
    found.push_back({handle, name.data(),
                     attribute(majorAttribute) * 10 + attribute(minorAttribute),
                     attribute(smCountAttribute)});
  }
  return found;
}

void GpuDriver::makeCurrent(const Device &device) const {
  void *context = nullptr;
  call("cuDevicePrimaryCtxRetain", &context, device.handle);
  call("cuCtxSetCurrent", context);
}

void GpuDriver::tryLoading(std::string_view image) const {
  // The copy is aligned, as an archive's member is not, and ends in the NUL that PTX needs.
  const std::string copy(image);
  void *module = nullptr;
  call("cuModuleLoadData", &module, static_cast<const void *>(copy.c_str()));
  call("cuModuleUnload", module);
}

} // namespace cuarch
