// The functions of the runtime API. Only those whose arguments a rule reads have parameters.
#pragma once

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *, int),
    cudaDeviceGetAttribute(int *, cudaDeviceAttr, int),
    cudaFuncSetAttribute(const void *, cudaFuncAttribute, int),
    cudaFuncGetAttributes(cudaFuncAttributes *, const void *);
template <class _Kernel> cudaError_t cudaFuncSetAttribute(_Kernel *, cudaFuncAttribute, int);
template <class _Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, _Kernel *);
template <class _Kernel>
cudaError_t cudaLaunchKernel(_Kernel *, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
template <class _Kernel>
cudaError_t cudaLaunchCooperativeKernel(_Kernel *, dim3, dim3, void **, size_t = 0,
                                        cudaStream_t = 0);
template <class... _Ps, class... _As>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *, void (*)(_Ps...), _As &&...);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *, void **);

template <class _Kernel> cudaError_t cudaFuncSetCacheConfig(_Kernel, cudaFuncCache);
template <class _Kernel> cudaError_t cudaFuncSetSharedMemConfig(_Kernel, cudaSharedMemConfig);
#define __CUARCH_OCCUPANCY(name, ...) \
  template <class _Kernel> cudaError_t cudaOccupancy##name(__VA_ARGS__, _Kernel, ...);
__CUARCH_OCCUPANCY(MaxActiveBlocksPerMultiprocessor, int *)
__CUARCH_OCCUPANCY(MaxActiveBlocksPerMultiprocessorWithFlags, int *)
__CUARCH_OCCUPANCY(MaxActiveClusters, int *) __CUARCH_OCCUPANCY(MaxPotentialClusterSize, int *)
__CUARCH_OCCUPANCY(MaxPotentialBlockSize, int *, int *)
__CUARCH_OCCUPANCY(MaxPotentialBlockSizeWithFlags, int *, int *)
__CUARCH_OCCUPANCY(MaxPotentialBlockSizeVariableSMem, int *, int *)
__CUARCH_OCCUPANCY(AvailableDynamicSMemPerBlock, size_t *)

template <class _Tp> cudaError_t cudaMalloc(_Tp **, size_t);
cudaError_t cudaMalloc(void **, size_t), cudaFree(void *), cudaFreeHost(void *),
    cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind),
    cudaMemcpyAsync(void *, const void *, size_t, cudaMemcpyKind, cudaStream_t = 0),
    cudaDeviceSynchronize(), cudaStreamSynchronize(cudaStream_t),
    cudaEventSynchronize(cudaEvent_t), cudaEventRecord(cudaEvent_t, cudaStream_t = 0),
    cudaGetLastError(), cudaPeekAtLastError();
const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);
cudaExtent make_cudaExtent(size_t, size_t, size_t);
cudaPos make_cudaPos(size_t, size_t, size_t);
cudaPitchedPtr make_cudaPitchedPtr(void *, size_t, size_t, size_t);

typedef cudaError_t __cuarch_runtime_call(...);
__cuarch_runtime_call cudaGetDevice, cudaSetDevice, cudaGetDeviceCount, cudaDeviceReset,
    cudaSetDeviceFlags, cudaGetDeviceFlags, cudaChooseDevice, cudaDriverGetVersion,
    cudaRuntimeGetVersion, cudaDeviceSetLimit, cudaDeviceGetLimit, cudaDeviceSetCacheConfig,
    cudaDeviceSetSharedMemConfig, cudaDeviceCanAccessPeer, cudaDeviceEnablePeerAccess,
    cudaDeviceDisablePeerAccess, cudaDeviceGetPCIBusId, cudaDeviceGetP2PAttribute,
    cudaDeviceGetStreamPriorityRange, cudaDeviceGetDefaultMemPool,
    cudaMallocHost, cudaMallocManaged, cudaMallocPitch, cudaMalloc3D, cudaMallocArray,
    cudaMalloc3DArray, cudaMallocMipmappedArray, cudaMallocAsync, cudaMallocFromPoolAsync,
    cudaFreeAsync, cudaFreeArray, cudaFreeMipmappedArray, cudaHostAlloc, cudaHostRegister,
    cudaHostUnregister, cudaHostGetDevicePointer, cudaMemGetInfo, cudaMemAdvise,
    cudaMemPrefetchAsync, cudaMemPoolCreate, cudaMemPoolDestroy, cudaMemPoolSetAttribute,
    cudaMemPoolGetAttribute, cudaMemPoolTrimTo, cudaMemset, cudaMemsetAsync, cudaMemset2D,
    cudaMemset2DAsync, cudaMemcpy2D, cudaMemcpy2DAsync, cudaMemcpy3D, cudaMemcpy3DAsync,
    cudaMemcpyPeer, cudaMemcpyPeerAsync, cudaMemcpyToArray, cudaMemcpy2DToArray,
    cudaMemcpy2DFromArray, cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync, cudaMemcpyFromSymbol,
    cudaMemcpyFromSymbolAsync, cudaGetSymbolAddress, cudaGetSymbolSize, cudaPointerGetAttributes,
    cudaStreamCreate, cudaStreamCreateWithFlags, cudaStreamCreateWithPriority, cudaStreamDestroy,
    cudaStreamQuery, cudaStreamWaitEvent, cudaStreamAddCallback, cudaStreamAttachMemAsync,
    cudaStreamSetAttribute, cudaStreamGetFlags, cudaStreamBeginCapture, cudaStreamEndCapture,
    cudaStreamIsCapturing, cudaStreamGetCaptureInfo, cudaThreadExchangeStreamCaptureMode,
    cudaLaunchHostFunc, cudaEventCreate, cudaEventCreateWithFlags, cudaEventDestroy, cudaEventQuery,
    cudaEventElapsedTime, cudaEventRecordWithFlags, cudaGraphCreate, cudaGraphDestroy,
    cudaGraphClone, cudaGraphInstantiate, cudaGraphInstantiateWithFlags, cudaGraphLaunch,
    cudaGraphUpload, cudaGraphExecDestroy, cudaGraphExecUpdate, cudaGraphGetNodes,
    cudaGraphAddKernelNode, cudaGraphAddMemcpyNode, cudaGraphAddMemsetNode, cudaGraphAddHostNode,
    cudaGraphKernelNodeGetParams, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
    cudaIpcGetMemHandle, cudaIpcOpenMemHandle, cudaIpcCloseMemHandle,
    cudaIpcGetEventHandle, cudaIpcOpenEventHandle, cudaGraphicsMapResources,
    cudaGraphicsUnmapResources, cudaGraphicsUnregisterResource,
    cudaGraphicsResourceGetMappedPointer, cudaGraphicsSubResourceGetMappedArray,
    cudaGetDriverEntryPoint, cudaGetFuncBySymbol,
    cudaCtxResetPersistingL2Cache, cudaCreateTextureObject,
    cudaDestroyTextureObject, cudaCreateSurfaceObject, cudaDestroySurfaceObject,
    cudaGetMipmappedArrayLevel, cudaArrayGetInfo, cudaMemPoolSetAccess, cudaDeviceSetMemPool,
    cudaDeviceGetMemPool, cudaDeviceGetCacheConfig, cudaDeviceGetByPCIBusId, cudaMemset3D,
    cudaMemset3DAsync, cudaMemcpy2DToArrayAsync, cudaStreamGetPriority, cudaGraphNodeGetType,
    cudaGraphAddEmptyNode, cudaGraphAddDependencies, cudaGraphDebugDotPrint, cudaGetChannelDesc,
    cudaGraphicsResourceSetMapFlags;
#if __CUARCH_TOOLKIT >= 12050
__cuarch_runtime_call cudaGetDriverEntryPointByVersion;
#endif
#if __CUARCH_TOOLKIT < 13000
__cuarch_runtime_call cudaThreadSynchronize, cudaThreadExit;
#endif

__CUARCH_LISTED(void, cudaGridDependencySynchronize())
__CUARCH_LISTED(void, cudaTriggerProgrammaticLaunchCompletion())
__CUARCH_LISTED(void, cudaGraphSetConditional(unsigned long long, unsigned))
