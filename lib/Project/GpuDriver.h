#pragma once

#include "Support/Error.h"
#include "Support/Version.h"

#include <string>
#include <string_view>
#include <vector>

namespace cuarch {

/// A call that the driver refused.
struct DriverError : Error {
  DriverError(const std::string &message, int status) : Error(message), status(status) {}
  /// The CUresult.
  int status;
};

/// NVIDIA's driver, opened at run time so that cuarch never links CUDA. A failure throws `Error`.
class GpuDriver {
public:
  struct Device {
    int handle = 0;
    std::string name;
    /// 86 for 8.6.
    unsigned capability = 0;
    unsigned smCount = 0;
  };

  GpuDriver();

  /// The newest CUDA release that it supports, if it says.
  std::optional<Version> release() const;
  std::vector<Device> devices() const;
  void makeCurrent(const Device &device) const;
  /// Loads a fatbin, a cubin or PTX on the current device, with all its kernels, and unloads it.
  void tryLoading(std::string_view image) const;

private:
  template <class... Arguments> void call(const char *name, Arguments... arguments) const;

  void *library_ = nullptr;
};

} // namespace cuarch
