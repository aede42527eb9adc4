// Times aligned against unaligned GEMMs. It needs a GPU:
//
//   nvcc -O2 test/bench/gemm.cu -lcublas -o gemm && ./gemm
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

struct Type {
  const char *name;
  cudaDataType input, output, scale;
  cublasComputeType_t compute;
  int firstCapability;
};

const Type fp16{"FP16", CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 70};
const Type bf16{"BF16", CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, 80};
const Type tf32{"TF32", CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 80};
const Type int8{"INT8", CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 75};

/// A is transposed and B is not, the one layout that every type takes.
struct Shape {
  int m, n, k;
};

constexpr size_t bufferBytes = size_t{512} << 20;

void require(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "gemm: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

class Device {
public:
  Device() {
    cudaDeviceProp properties;
    require(cudaGetDeviceProperties(&properties, 0));
    capability_ = properties.major * 10 + properties.minor;
    for (void **buffer : {&a_, &b_, &c_}) {
      require(cudaMalloc(buffer, bufferBytes));
      // Small and finite in every type; zeros would draw less power and flatter the clock.
      require(cudaMemset(*buffer, 0x2b, bufferBytes));
    }
    if (cublasCreate(&blas_) != CUBLAS_STATUS_SUCCESS)
      require(cudaErrorInitializationError);
    std::printf("%s, compute capability %d.%d, cuBLAS %d\n", properties.name, properties.major,
                properties.minor, CUBLAS_VERSION);
  }

  bool has(const Type &type) const { return capability_ >= type.firstCapability; }

  cublasStatus_t gemm(const Type &type, Shape shape) {
    return cublasGemmEx(blas_, CUBLAS_OP_T, CUBLAS_OP_N, shape.m, shape.n, shape.k, one(type), a_,
                        type.input, shape.k, b_, type.input, shape.k, &zero_, c_,
                        type.output, shape.m, type.compute, CUBLAS_GEMM_DEFAULT);
  }

  /// The median of several rounds, in milliseconds a call; negative where it is refused.
  float time(const Type &type, Shape shape) {
    constexpr int rounds = 9;
    constexpr int callsPerRound = 10;
    if (gemm(type, shape) != CUBLAS_STATUS_SUCCESS)
      return -1;
    cudaEvent_t start, stop;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
    std::vector<float> times(rounds);
    for (float &elapsed : times) {
      require(cudaEventRecord(start));
      for (int call = 0; call < callsPerRound; ++call)
        gemm(type, shape);
      require(cudaEventRecord(stop));
      require(cudaEventSynchronize(stop));
      require(cudaEventElapsedTime(&elapsed, start, stop));
    }
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(stop));
    std::sort(times.begin(), times.end());
    return times[rounds / 2] / callsPerRound;
  }

private:
  const void *one(const Type &type) const {
    return type.scale == CUDA_R_32I ? static_cast<const void *>(&integerOne_) : &floatOne_;
  }

  int capability_ = 0;
  cublasHandle_t blas_ = nullptr;
  void *a_ = nullptr, *b_ = nullptr, *c_ = nullptr;
  const float floatOne_ = 1;
  const int integerOne_ = 1;
  const int zero_ = 0;
};

void compareSpeeds(Device &device) {
  const struct {
    const Type &type;
    const char *what;
    Shape odd, padded;
  } cases[] = {
      {fp16, "m 33708 -> 33712", {33708, 2048, 1024}, {33712, 2048, 1024}},
      {bf16, "m 50257 -> 50264", {50257, 2048, 768}, {50264, 2048, 768}},
      {tf32, "m 50257 -> 50260", {50257, 2048, 768}, {50260, 2048, 768}},
      {bf16, "k 588 -> 592", {1024, 16384, 588}, {1024, 16384, 592}},
      {int8, "k 4100 -> 4112", {4096, 4096, 4100}, {4096, 4096, 4112}},
      {fp16, "n 4095 -> 4096", {4096, 4095, 4096}, {4096, 4096, 4096}},
  };
  std::printf("\n%-5s %-17s %9s %9s %6s\n", "type", "size", "as is, ms", "padded", "ratio");
  for (const auto &item : cases) {
    if (!device.has(item.type))
      continue;
    float odd = device.time(item.type, item.odd);
    float padded = device.time(item.type, item.padded);
    if (odd < 0 || padded < 0)
      std::printf("%-5s %-17s refused\n", item.type.name, item.what);
    else
      std::printf("%-5s %-17s %9.3f %9.3f %6.2f\n", item.type.name, item.what, odd, padded,
                  odd / padded);
  }
}

} // namespace

int main() {
  Device device;
  compareSpeeds(device);
}
