// A stand-in for libcuda.so.1 with one GPU, for the load test on machines that have none.
// STAND_IN_GPU is its capability, such as 90; unset, the driver sees no device.
// STAND_IN_REFUSES makes every load fail with that error number.
// STAND_IN_CUDA is the release that it supports, such as 12040; unset, 13.0.
// Each image that it is given is logged to standard error.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Success = 0, InvalidValue = 1, NoDevice = 100, InvalidImage = 200, InvalidContext = 201 };

static int theContext;
static const void *current;

static int setting(const char *name) {
  const char *value = getenv(name);
  return value ? (int)strtol(value, NULL, 10) : 0;
}

int cuInit(unsigned flags) { return flags ? InvalidValue : setting("STAND_IN_GPU") ? Success : NoDevice; }

int cuGetErrorString(int error, const char **text) {
  *text = error == NoDevice ? "no CUDA-capable device is detected" : "device kernel image is invalid";
  return Success;
}

int cuDriverGetVersion(int *version) {
  *version = setting("STAND_IN_CUDA") ? setting("STAND_IN_CUDA") : 13000;
  return Success;
}

int cuDeviceGetCount(int *count) {
  *count = 1;
  return Success;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return Success;
}

int cuDeviceGetName(char *name, int size, int device) {
  snprintf(name, size, "Stand-in %d", device);
  return Success;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  enum { Major = 75, Minor = 76 };
  const int capability = setting("STAND_IN_GPU");
  *value = attribute == Major ? capability / 10 : attribute == Minor ? capability % 10 : 1;
  return device == 0 ? Success : InvalidValue;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  *context = &theContext;
  return device == 0 ? Success : InvalidValue;
}

int cuCtxSetCurrent(void *context) {
  current = context;
  return Success;
}

int cuModuleLoadData(void **module, const void *image) {
  if (current != &theContext)
    return InvalidContext;
  if ((uintptr_t)image % 8 != 0 || memcmp(image, "\x50\xed\x55\xba", 4) != 0)
    return InvalidImage;
  fprintf(stderr, "stand-in: a fatbin is loaded %s\n", getenv("CUDA_MODULE_LOADING"));
  *module = &theContext;
  return setting("STAND_IN_REFUSES");
}

int cuModuleUnload(void *module) { return module == &theContext ? Success : InvalidValue; }
