# The C and C++ calls that sizes are followed into. `arguments` gives each argument's role, with _
# for one that has none. cuBLASLt, cuDNN and CUTLASS keep sizes in descriptors, so their stand-ins
# in headers/ model them, and end in the calls of headers/cuarch/sizes.h.
calls:
  # Source: cublas_api.h.
  - names: cublasHgemm cublasHgemm_64
    action: gemm
    library: cublas
    arguments: &plain _ transa transb m n k _ _ lda _ ldb _ _ ldc
    fixed: {type: fp16}
  - names: cublasHgemmBatched cublasHgemmBatched_64
    action: gemm
    library: cublas
    arguments: &batched _ transa transb m n k _ _ lda _ ldb _ _ ldc batch
    fixed: {type: fp16}
  - names: cublasHgemmStridedBatched cublasHgemmStridedBatched_64
    action: gemm
    library: cublas
    arguments: &strided _ transa transb m n k _ _ lda _ _ ldb _ _ _ ldc _ batch
    fixed: {type: fp16}
  - names: cublasSgemm cublasSgemm_v2 cublasSgemm_64
    action: gemm
    library: cublas
    arguments: *plain
    fixed: {type: fp32}
  - names: cublasSgemmBatched cublasSgemmBatched_64
    action: gemm
    library: cublas
    arguments: *batched
    fixed: {type: fp32}
  - names: cublasSgemmStridedBatched cublasSgemmStridedBatched_64
    action: gemm
    library: cublas
    arguments: *strided
    fixed: {type: fp32}
  - names: cublasGemmEx cublasGemmEx_64 cublasSgemmEx cublasSgemmEx_64
    action: gemm
    library: cublas
    arguments: _ transa transb m n k _ _ type lda _ _ ldb _ _ type-c ldc compute
  - names: cublasGemmBatchedEx cublasGemmBatchedEx_64
    action: gemm
    library: cublas
    arguments: _ transa transb m n k _ _ type lda _ _ ldb _ _ type-c ldc batch compute
  - names: cublasGemmStridedBatchedEx cublasGemmStridedBatchedEx_64
    action: gemm
    library: cublas
    arguments: _ transa transb m n k _ _ type lda _ _ _ ldb _ _ _ type-c ldc _ batch compute
  - {names: cublasSetMathMode, action: math-mode, arguments: _ mode}

  # Source: crt/mma.h.
  - {names: load_matrix_sync, action: size, library: wmma, arguments: _ type size, fixed: {role: stride}}
  - {names: store_matrix_sync, action: size, library: wmma, arguments: type _ size, fixed: {role: stride}}

  - names: __cuarch::reportGemm
    action: gemm
    arguments: library transa transb m n k type lda ldb type-c ldc compute batch
  - {names: __cuarch::reportSize, action: size, arguments: library type role size contiguous type-stored}
  - names: __cuarch::reportKernelSize
    action: size
    arguments: library type role size type-stored required
  - {names: __cuarch::reportTiledSize, action: size, arguments: library type role size required}
  - {names: __cuarch::certainly, action: certainly, arguments: condition}

  - {names: min, action: min, arguments: left right}
  - {names: max, action: max, arguments: left right}
  - {names: cudaDeviceGetAttribute cuDeviceGetAttribute, action: device-attribute, arguments: out attribute}

  - {names: now clock omp_get_wtime MPI_Wtime, action: clock}
  - {names: gettimeofday, action: clock, arguments: out}
  - {names: clock_gettime, action: clock, arguments: _ out}
  - {names: difftime, action: elapsed, arguments: later earlier}
  - action: synchronize
    names: >
      cudaDeviceSynchronize cudaThreadSynchronize cudaStreamSynchronize cudaEventSynchronize
      cudaStreamQuery cudaEventQuery cuCtxSynchronize cuStreamSynchronize cuEventSynchronize
      cudaFree cudaDeviceReset cudaMemcpy2D cudaMemcpy3D cudaMemcpyFromSymbol cuMemcpyDtoH
      cublasGetMatrix cublasGetVector synchronize
  - {names: cudaMemcpy, action: transfer, arguments: to from bytes kind}
  - {names: cudaMemcpyAsync, action: transfer, arguments: to from bytes kind, fixed: {asynchronous: "1"}}

# A file is parsed only where it has one of the `names`, or leads to a file that does. It must also
# contain one piece of text from each list of `hints`, which are quicker to look for.
triggers:
  - {stand-in: cublas_v2.h, hints: [cublas], names: "cublas[HS]gemm* cublasGemm*Ex*"}
  - {stand-in: cublasLt.h, hints: [cublas], names: cublasLtMatmul}
  - stand-in: cudnn.h
    hints: [cudnnConv]
    names: cudnnConvolutionForward cudnnConvolutionBiasActivationForward cudnnConvolutionBackward[DF]*
  - stand-in: cudnn.h
    hints: [CUDNN_ATTR_OPERATION_]
    names: CUDNN_ATTR_OPERATION_CONVOLUTION_*W CUDNN_ATTR_OPERATION_MATMUL_[AB]DESC
  - stand-in: cudnn_frontend.h
    hints: [_attributes, SDPA_ Matmul_ Conv_]
    names: sdpa sdpa_fp8 sdpa_backward sdpa_fp8_backward conv_fprop conv_dgrad matmul
  - {stand-in: mma.h, hints: [_matrix_sync], names: load_matrix_sync store_matrix_sync, device: true}
  - stand-in: cuarch/cutlass.h
    hints: ["device::Gemm", "Arguments GemmCoord ({"]
    names: Gemm GemmBatched GemmUniversal GemmUniversalAdapter
  - stand-in: cuarch/cutlass_conv.h
    hints: [ImplicitGemmConvolution, Conv2dProblemSize]
    names: ImplicitGemmConvolution
  - {stand-in: cublas_v2.h, hints: [cublasSetMathMode, TF32], names: cublasSetMathMode}
  - hints: ["<<< cuda cublas"]
    names: now clock gettimeofday clock_gettime omp_get_wtime MPI_Wtime cudaMemcpyHostToDevice
    overhead: true

words:
  # These send FP32 operands through Tensor Cores, as the type that lists them.
  fast-fp32: CUBLAS_COMPUTE_32F_FAST_* CUBLAS_TF32_TENSOR_OP_MATH
  # How a program learns that a library refused a call. Calling only the last of these is no fallback.
  success: CUBLAS_STATUS_SUCCESS CUDNN_STATUS_SUCCESS kSuccess
  refusal: CUBLAS_STATUS_NOT_SUPPORTED CUDNN_STATUS_NOT_SUPPORTED kErrorMisalignedOperand
  status-tests: is_good is_bad
  error-handling: >
    *err* *fail* *fatal* *check* *log* *print* *report* *warn* *string* *str *name* *message* *throw*
    *raise* *abort* *panic* die *assert* *clean* *free* *destroy* *release* *close* *status*
    *shutdown* *exit* *quit* *final*
  # The fields, attributes and functions that tell what the device is. A function writes the value
  # through its first argument.
  device-major: major cudaDevAttrComputeCapabilityMajor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
  device-minor: minor cudaDevAttrComputeCapabilityMinor CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
  device-sm-version: SmVersion SmVersionUncached
  device-clusters: clusterLaunch cudaDevAttrClusterLaunch CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH
  device-shared: >
    sharedMemPerBlock cudaDevAttrMaxSharedMemoryPerBlock
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
  device-shared-opt-in: >
    sharedMemPerBlockOptin cudaDevAttrMaxSharedMemoryPerBlockOptin
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
  device-shared-per-sm: >
    sharedMemPerMultiprocessor cudaDevAttrMaxSharedMemoryPerMultiprocessor
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR
  # These tell GPUs apart too, with values that do not follow from the capability.
  device-undecided: >
    PtxVersion PtxVersionUncached ptxVersion binaryVersion maxDynamicSharedSizeBytes cuDeviceGetName
    cuDeviceComputeCapability nvmlDeviceGetName nvmlDeviceGetCudaComputeCapability
  # The record of a device's properties and what returns one, and its undecided fields whose names
  # other records have too.
  device-records: cudaDeviceProp getCurrentDeviceProperties getDeviceProperties
  device-record-fields: name
  # Names that suggest a test of the device, as _lower_case_words_. They only ever turn a finding
  # into a doubt.
  device-like: >
    *_cc_* *_arch_* *_archs_* *_architecture_* *capabilit* *support* *_optin_* *_sm_
    _major_* _[a-z]_major_ *_get_major_* *_compute_major_* *_dev*_major_* *_gpu_major_* *_sm_major_*
    *_cuda_major_* *_ver*_major_* *_major_ver* *_prop*_major_*
    *_sm_[0-9]* *_sm_ver* *_smver* *_ptx_version_* *_gpu_name_* *_device_name_* *_fp_[48]_avail*
    _has_fp_8_* _has_bf_16_* *_kepler_* *_maxwell_* *_pascal_* *volta* *_turing_* *ampere* *_ada_*
    *hopper* *blackwell* *_rubin_*
  not-device-like: "*_count_* *_num_* *_n_sm_ *_per_sm_* *_row_* *_col_* *_column_*"
  # A function that may end the program, or skip the test, on some GPUs.
  may-stop: "*[Rr]equire* *REQUIRE* *[Ss]kip* SetUp SetUpTestSuite SetUpTestCase"
  # Stand-ins that return nothing, and write only to their reference arguments and shared memory.
  no-global-store: __use handOver fill_fragment load_matrix_sync mma_sync bmma_sync __pipeline_*
  # Instructions that can write outside the block, unless they name shared or local memory alone.
  global-store: >
    st st.* atom.* red.* sust.* sured.* multimem.st.* multimem.red.* cp.async.bulk*.global.shared*
    cp.reduce.* tensormap.* discard.* call call.*
  # It calls the functions that a stand-in annotates as "test".
  test-runner: RUN_ALL_TESTS
  cluster-attribute: cudaLaunchAttributeClusterDimension
  launch-limits: >
    maxThreadsPerBlock maxThreadsDim maxGridSize cudaDevAttrMaxThreadsPerBlock cudaDevAttrMaxBlockDimX
    cudaDevAttrMaxBlockDimY cudaDevAttrMaxBlockDimZ cudaDevAttrMaxGridDimX cudaDevAttrMaxGridDimY
    cudaDevAttrMaxGridDimZ cudaOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxPotentialBlockSize
  upload: cudaMemcpyHostToDevice
  assertions: "*check *assert* *require* *enforce*"
  stops: exit _exit _Exit abort terminate __assert_fail
  # The stand-ins whose bodies are run.
  model-headers: "*/cublasLt.h */cudnn.h */cudnn_frontend.h */cuarch/cu*.h"
  # Libraries that take seconds to parse, and add nothing that the models lack.
  hidden-libraries: cutlass cute cudnn_frontend.h
