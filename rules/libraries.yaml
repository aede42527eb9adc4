# What the GPU libraries ask of sizes and types. libraries-cpp.yaml and libraries-python.yaml name
# the calls. docs/internals/tables.md explains the fields.

# Tensor Cores run fastest when each row of an operand starts on a multiple of this.
# Source: https://docs.nvidia.com/cuda/cublas/#tensor-core-usage
alignment-bytes: 16
smallest-padded-size: 128
# The output tile of the fastest kernels. One runs on each SM at a time.
tile: [256, 128]

types:
  fp64: {bits: 64, names: CUDA_R_64F CUDNN_DATA_DOUBLE DOUBLE double float64}
  fp32: {bits: 32, names: CUDA_R_32F CUDNN_DATA_FLOAT FLOAT float float32}
  tf32: {bits: 32, tensor-cores: "8.0", names: tfloat32_t CUBLAS_COMPUTE_32F_FAST_TF32 CUBLAS_TF32_TENSOR_OP_MATH}
  fp16:
    bits: 16
    tensor-cores: "7.0"
    names: >
      CUDA_R_16F CUDNN_DATA_HALF HALF __half half half_t Half kHalf kFloat16 float16
      CUBLAS_COMPUTE_32F_FAST_16F
  bf16:
    bits: 16
    tensor-cores: "8.0"
    names: >
      CUDA_R_16BF CUDNN_DATA_BFLOAT16 BFLOAT16 __nv_bfloat16 nv_bfloat16 bfloat16_t BFloat16
      kBFloat16 bfloat16 CUBLAS_COMPUTE_32F_FAST_16BF
  fp8:
    bits: 8
    tensor-cores: "8.9"
    names: >
      CUDA_R_8F_E4M3 CUDA_R_8F_E5M2 CUDNN_DATA_FP8_E4M3 CUDNN_DATA_FP8_E5M2 FP8_E4M3 FP8_E5M2
      __nv_fp8_e4m3 __nv_fp8_e5m2 float_e4m3_t float_e5m2_t float8_e4m3fn float8_e5m2
      Float8_e4m3fn Float8_e5m2
  fp4:
    bits: 4
    tensor-cores: "10.0"
    names: CUDA_R_4F_E2M1 CUDNN_DATA_FP4_E2M1 FP4_E2M1 __nv_fp4_e2m1 float_e2m1_t float4_e2m1fn_x2
  int32: {bits: 32, names: CUDA_R_32I CUDNN_DATA_INT32 INT32 int int32}
  int8:
    bits: 8
    tensor-cores: "7.5"
    names: CUDA_R_8I CUDA_R_8U CUDNN_DATA_INT8 CUDNN_DATA_UINT8 INT8 UINT8 char uint8
  int4: {bits: 4, tensor-cores: "7.5", names: INT4 int4b_t uint4b_t s4 u4}

libraries:
  # Source: https://docs.nvidia.com/cuda/cublas/, "Tensor Core Usage" and cublasGemmEx.
  cublas:
    name: cuBLAS
    when-unaligned: &cublas-slower it stays on Tensor Cores, with a slower kernel
    limits: &cublas-limits
      - types: [int8]
        roles: [lda, ldb]
        compute: "*_32I*"
        multiple: 4
        symptom: CUBLAS_STATUS_NOT_SUPPORTED
      - {types: [fp8, fp4], bytes: 16, symptom: CUBLAS_STATUS_NOT_SUPPORTED}
      # Transformer Engine's is_non_tn_fp8_gemm_supported names the same GPUs.
      - {types: [fp8], layout: TN, gpus: {from: "8.9", to: "9.0"}, symptom: CUBLAS_STATUS_NOT_SUPPORTED}
      - {types: [fp8], layout: TN, gpus: {from: "12.0", to: "12.9"}, symptom: CUBLAS_STATUS_NOT_SUPPORTED}
    needs: &cublas-needs
      - {types: [fp8], gpu: "8.9", symptom: CUBLAS_STATUS_NOT_SUPPORTED}
      - {types: [fp4], gpu: "10.0", symptom: CUBLAS_STATUS_NOT_SUPPORTED}
      - &slow-bf16 {types: [bf16], gpu: "8.0", level: note}

  # Source: https://docs.nvidia.com/cuda/cublas/#cublasltmatmul
  cublaslt:
    name: cuBLASLt
    when-unaligned: *cublas-slower
    limits: *cublas-limits
    needs: *cublas-needs

  # Source: cublasLtOrder_t in cublasLt.h, which describes the tiles and names no error.
  cublaslt-tiled:
    name: cuBLASLt's tiled order
    limits:
      - {level: warning}

  # A function that the configuration declares. What it does with a bad size is not known.
  wrapper:
    name: this GEMM
    when-unaligned: a Tensor Core kernel must use narrower loads
    limits:
      - {types: [fp8, fp4], bytes: 16, level: warning}
      - {types: [int8], roles: [lda, ldb], multiple: 4, level: warning}
    needs:
      - {types: [fp8], gpu: "8.9", level: warning}
      - {types: [fp4], gpu: "10.0", level: warning}

  # Source: the CUDA C++ Programming Guide, "Warp Matrix Functions". Nothing checks it, and libraries
  # ship other strides, so this warns.
  wmma:
    name: WMMA
    limits:
      - {roles: [stride], bytes: 16, level: warning, symptom: "misaligned address, or wrong results"}

  # Each kernel has its own alignment. Source: can_implement in cutlass/gemm/kernel/gemm*.h.
  cutlass:
    name: CUTLASS
    when-unaligned: the kernel is built for narrower loads
    limits:
      - {symptom: Error Misaligned Operand}
    # Source: the MMA instructions in cutlass/arch/mma_sm89.h and later.
    needs:
      - {types: [fp8], gpu: "8.9", symptom: Error Internal}
      - {types: [fp4], gpu: "10.0", symptom: Error Internal}

  # The graph API. The types are those of the GPUs' Tensor Cores, above.
  cudnn:
    name: cuDNN
    versioned-by: cudnn
    when-unaligned: &cudnn-pads cuDNN pads the tensor on every call, or uses a slower kernel
    needs: &cudnn-needs
      - {types: [fp8], gpu: "8.9", symptom: CUDNN_STATUS_NOT_SUPPORTED}
      - {types: [fp4], gpu: "10.0", symptom: CUDNN_STATUS_NOT_SUPPORTED}
      - *slow-bf16

  # cudnnConvolutionForward and its like. Source: the checks that XLA took from cuDNN's manual, in
  # https://github.com/tensorflow/tensorflow/pull/29158. They date from cuDNN 7, so this warns.
  cudnn-legacy:
    name: cuDNN
    versioned-by: cudnn
    when-unaligned: *cudnn-pads
    limits:
      - {types: [int8], multiple: 4, level: warning, symptom: CUDNN_STATUS_NOT_SUPPORTED}
    needs: *cudnn-needs

  # A matmul whose inputs differ in type. Source: cudnn-frontend, samples/cpp/matmul/
  # mixed_matmul.cpp, which expects it from Hopper on; no document promises a refusal before.
  cudnn-mixed:
    name: cuDNN's matmul with mixed input types
    versioned-by: cudnn
    when-unaligned: cuDNN uses a slower kernel, or finds none
    needs:
      - {gpu: "9.0", level: warning, symptom: No valid engine configs}

  # Source of every limit and need: cudnn-frontend 1.23, node/sdpa_support_surface.h. Later
  # releases take wider heads on Blackwell, in engines that may need switching on (its pull requests
  # 845, 851, 860 and 887), so those limits warn.
  cudnn-attention:
    name: cuDNN attention
    versioned-by: cudnn
    limits:
      - &heads-of-8 {multiple: 8, symptom: hidden_dim should be multiple of 8}
      - &heads-of-16 {types: [fp8], multiple: 16, symptom: hidden_dim should be multiple of 16}
      - types: [fp16, bf16]
        range: {to: 128}
        gpus: {from: "8.0", to: "8.9"}
        versions: {to: "9.9"}
        symptom: head_dim should be less than or equal to 128 for backend version 9.9 or below
      - types: [fp16, bf16]
        range: {to: 256}
        gpus: {from: "9.0", to: "9.0"}
        versions: {to: "9.9"}
        symptom: head_dim should be less than or equal to 256 for backend version 9.9 or below
      - types: [fp16, bf16]
        range: {to: 128}
        gpus: {from: "10.0", to: "10.9"}
        versions: {to: "9.8"}
        symptom: head_dim should be less than or equal to 128 for backend version 9.8 or below
      - types: [fp8]
        range: {to: 256}
        gpus: {to: "9.0"}
        symptom: &fp8-at-most-256 hidden_dim shoud be less than or equal to 256
      - {types: [fp8], range: {to: 256}, versions: {to: "9.22"}, symptom: *fp8-at-most-256}
      - {types: [fp8], range: {to: 256}, level: warning, symptom: *fp8-at-most-256}
      - {types: [fp8], range: {to: 512}, symptom: *fp8-at-most-256}
      - types: [fp8]
        range: {to: 128}
        except: [192]
        gpus: {from: "10.0"}
        level: warning
        symptom: &fp8-at-most-128 hidden_dim should be less than or equal to 128
      - {types: [fp8], roles: [value-head], range: {to: 128}, gpus: {from: "10.0"}, level: warning, symptom: *fp8-at-most-128}
      - {types: [fp8], range: {to: 128}, gpus: {from: "10.0"}, versions: {to: "9.18"}, symptom: *fp8-at-most-128}
    needs: &attention-needs
      - types: [fp8]
        gpu: "9.0"
        symptom: sdpa fp8 forward operation is only supported on Hopper architecture and newer
      - {gpu: "8.0", symptom: SDPA FP16/BF16 requires SM80 (Ampere) or newer architecture}

  # Source: cudnn-frontend 1.23, node/sdpa_fp8_bwd.h for FP8 and else
  # node/scaled_dot_product_flash_attention.h.
  cudnn-attention-backward:
    name: cuDNN attention's backward pass
    versioned-by: cudnn
    limits:
      - *heads-of-8
      - *heads-of-16
      - {types: [fp8], range: {to: 128}, except: [192], gpus: {from: "10.0"}, symptom: *fp8-at-most-128}
      - {types: [fp8], roles: [value-head], range: {to: 128}, gpus: {from: "10.0"}, symptom: *fp8-at-most-128}
      - types: [fp8]
        range: {from: 128, to: 128}
        gpus: {from: "9.0", to: "9.0"}
        symptom: hidden_dim shoud be equal to 128
      - range: {to: 256}
        gpus: {to: "9.0"}
        symptom: &at-most-256 Num hidden_dim should be less than or equal to 256
      - {range: {to: 256}, versions: {to: "9.22"}, symptom: *at-most-256}
      - {range: {to: 256}, level: warning, symptom: *at-most-256}
      - {range: {to: 512}, symptom: *at-most-256}
      - range: {to: 128}
        gpus: {to: "8.9"}
        symptom: &at-most-128 Num hidden_dim should be less than or equal to 128
      - {range: {to: 128}, gpus: {from: "10.0"}, versions: {to: "9.10"}, symptom: *at-most-128}
      # Later releases keep adding sizes for Blackwell. 256 came in 9.23, by Transformer Engine's
      # common/fused_attn/fused_attn.cpp.
      - {range: {to: 128}, except: [192], gpus: {from: "10.0"}, versions: {to: "9.22"}, level: warning, symptom: *at-most-128}
      - {range: {to: 128}, except: [192, 256], gpus: {from: "10.0"}, level: warning, symptom: *at-most-128}
      - {range: {to: 128}, except: [256], roles: [value-head], gpus: {from: "10.0"}, level: warning, symptom: *at-most-128}
      - {range: {to: 128}, gpus: {from: "11.0"}, level: warning, symptom: *at-most-128}
    needs: *attention-needs

  # Layers and products that torch hands to cuBLAS.
  torch:
    name: torch
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    needs: [*slow-bf16]

  torch-convolution:
    name: torch
    when-unaligned: *cudnn-pads

  # It chooses among its kernels, so nothing is refused.
  torch-attention:
    name: torch
    when-unaligned: the fused attention kernels pad every head, or give way to a slower one

  # Source: pytorch, aten/src/ATen/native/cuda/ScaledBlas.cpp.
  torch-scaled-mm:
    name: torch._scaled_mm
    limits:
      - {roles: [k], multiple: 16, symptom: Expected trailing dimension of mat1 to be divisible by 16}
      - {roles: [n], multiple: 16, symptom: mat2 shape must be divisible by 16}
      # cuBLASLt's manual: "All matrix pointers must be 16-byte aligned".
      - {roles: [offset], bytes: 16, symptom: CUBLAS_STATUS_NOT_SUPPORTED}
    needs:
      - {types: [fp4], gpu: "10.0", symptom: CUBLAS_STATUS_NOT_SUPPORTED}
      - gpu: "8.9"
        symptom: >-
          torch._scaled_mm is only supported on CUDA devices with compute capability >= 9.0 or 8.9

  # Source: the errors of torch._int_mm on a GPU, from aten/src/ATen/native/cuda/Blas.cpp.
  torch-int-mm:
    name: torch._int_mm
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    limits:
      - {roles: [m], range: {from: 17}, symptom: self.size(0) needs to be greater than 16}
      - {roles: [k], multiple: 8, symptom: self.size(1) needs to be greater than 0 and a multiple of 8}
      - {roles: [n], multiple: 8, symptom: mat2.size(1) needs to be greater than 0 and a multiple of 8}

  # Source: TransformerEngine, assert_dim_for_fp8_exec in pytorch/utils.py.
  transformer-engine:
    name: Transformer Engine
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    limits:
      - &te-inputs
        types: [fp8]
        roles: [in]
        multiple: 16
        symptom: &te-sizes >-
          FP8 execution requires the product of all dimensions except the last to be divisible by 8
          and the last dimension to be divisible by 16
      - &te-outputs {types: [fp8], roles: [out, m], multiple: 8, symptom: *te-sizes}
      # The backward pass sums over the outputs.
      - &te-backward {types: [fp8], roles: [out], multiple: 16, level: warning, symptom: *te-sizes}
    needs: &te-needs
      - types: [fp8]
        gpu: "8.9"
        symptom: Device compute capability 8.9 or higher required for FP8 execution

  # Its recipes. Source: pytorch/quantization.py and pytorch/csrc/quantizer.cpp. Where none is given,
  # only the later releases pick MXFP8.
  transformer-engine-default:
    name: Transformer Engine
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    limits:
      - *te-inputs
      - *te-outputs
      - *te-backward
      - types: [fp8]
        roles: [in, out, m]
        multiple: 32
        gpus: {from: "10.0", to: "11.9"}
        level: warning
        symptom: &mxfp8-sizes MXFP8 requires tensor dims that are divisible by 32
    needs: *te-needs

  transformer-engine-mxfp8:
    name: Transformer Engine's MXFP8 recipe
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    limits:
      - {types: [fp8], roles: [in, out, m], multiple: 32, symptom: *mxfp8-sizes}
    needs:
      - {types: [fp8], gpu: "10.0", symptom: Device compute capability 10.0 or higher required for MXFP8 execution}
      - types: [fp8]
        newest-gpu: "11.0"
        level: warning
        symptom: MXFP8 (for all gemm layouts) is not supported on 12.0+ architectures yet

  transformer-engine-nvfp4:
    name: Transformer Engine's NVFP4 recipe
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    limits:
      - {types: [fp4], roles: [in, out, m], multiple: 16, symptom: NVFP4 requires tensor dims that are divisible by 16}
    needs:
      - {types: [fp4], gpu: "10.0", symptom: Device compute capability 10.0 or higher required for NVFP4 execution}

  transformer-engine-blocks:
    name: Transformer Engine's block scaling
    when-unaligned: cuBLAS stays on Tensor Cores, with a slower kernel
    limits: [*te-inputs, *te-outputs, *te-backward]
    needs:
      - {types: [fp8], gpu: "9.0", symptom: FP8 block scaled GEMM requires compute capability 9.0 or higher}

  # Source: flash-attention, csrc/flash_attn/flash_api.cpp. Its Python functions pad a head to 8.
  flash-attention:
    name: FlashAttention
    when-unaligned: FlashAttention pads q, k and v on every call
    limits:
      - &flash-heads {range: {to: 256}, symptom: FlashAttention forward only supports head dimension at most 256}
    needs:
      - &flash-ampere {gpu: "8.0", symptom: FlashAttention only supports Ampere GPUs or newer}
      - {types: [fp64, fp32, fp8], symptom: FlashAttention only support fp16 and bf16 data type}

  # Source: flash-attention, hopper/flash_api.cpp. hopper/setup.py builds cubins for sm_80 and sm_90a.
  flash-attention-3:
    name: FlashAttention 3
    limits:
      - {multiple: 8, symptom: head_size should be a multiple of 8}
      - {types: [fp8], multiple: 16, symptom: head_size should be a multiple of 16}
      - *flash-heads
    needs:
      - *flash-ampere
      - {types: [fp8], gpu: "9.0", symptom: FlashAttention on Ampere/Ada cards only supports fp16 and bf16 data type}
      - {newest-gpu: "9.0", symptom: no kernel image is available for execution on the device}
      - {types: [fp64, fp32], symptom: "FlashAttention only supports fp16, bf16, and fp8_e4m3 data type"}

  # The layers that a config.json describes. A split's limits are vLLM's.
  model:
    name: this model
    when-unaligned: its matrix products and attention get slower kernels

# Source: https://docs.nvidia.com/deeplearning/cudnn/developer/forward-compatibility.html
cudnn:
  forward-compatible: {from: "9.0", cuda: "12.0"}
  # Sources: the support matrices of 8.9.1 and 9.0.0 end at 9.0, and CUDNN_MAX_DEVICE_VERSION in
  # 9.19's cudnn_version.h is 12.1. A GPU is credited to the earliest release that may have it.
  releases:
    - {from: "7.0", newest-gpu: "7.5"}
    - {from: "8.0", newest-gpu: "8.9"}
    - {from: "8.6", newest-gpu: "9.0"}
    - {from: "9.7", newest-gpu: "12.1"}

# Wildcards, matched against names in lower case unless a list is of a library's own names.
words:
  # The task fixes these sizes, so padding is no advice.
  class-count: >
    *class* *label* *categor* n_cls num_cls nc cls_score *keypoint* *joint* *n_freq* *n_fft* *freq_bin*
    *n_mel* *num_mel* *spec_channel* filter_length obs_dim action_dim
  tests: test tests testing unittest* test_* test-* *_test.* *_tests.*
  side-scripts: bench* example* tutorial*
  # A condition on one of these may be a test of the device.
  device-test: >
    *capabilit* *hopper* *ampere* *blackwell* *turing* *volta* is_ada* *_ada major *_major cc *_cc
    arch *_arch *_arch_* arch_* *archs sm sm_[0-9]* sm[0-9]* *_sm *_sm[0-9]* *_sm_[0-9]* sm_ver* smver* *smversion*
    *support* *gpu_name* *device_name* *fp8_avail* *fp4_avail* has_fp8* has_bf16*

  # The keys of a Hugging Face config.json.
  config-type: torch_dtype dtype
  config-hidden: hidden_size n_embd d_model n_embed dim embed_dim
  config-heads: num_attention_heads n_head n_heads num_heads encoder_attention_heads attention_heads
  config-key-value-heads: num_key_value_heads n_kv_heads num_kv_heads multi_query_group_num
  config-head-size: head_dim d_kv kv_channels head_size attention_head_dim v_head_dim
  config-intermediate: >
    intermediate_size n_inner d_ff ffn_dim ffn_hidden_size encoder_ffn_dim intermediate_size_mlp
  config-expert-intermediate: moe_intermediate_size expert_intermediate_size
  config-experts: num_local_experts num_experts n_routed_experts
  config-layers: num_hidden_layers n_layer n_layers num_layers encoder_layers
  config-vocabulary: padded_vocab_size vocab_size
  config-activation: hidden_act hidden_activation activation_function feed_forward_proj
  # Architectures whose vocabulary only indexes a table.
  no-output-layer: >
    *Classification *ForQuestionAnswering *ForMultipleChoice *BertModel *RobertaModel *DebertaV2Model
    *MPNetModel *EncoderModel CLIP* Siglip*
  unsplit-part: "*vision* *visual* *audio* *speech*"
  # The values of quant_method or quant_algo that say what the layers' products take.
  quantised-types: fp8=fp8 fbgemm_fp8=fp8 nvfp4=fp4 w8a8_sq_per_channel=int8
  gated-activation: silu swish *glu gated* gelu_pytorch_tanh
  # Model types with a gated block and separate output weights where the file does not say.
  gated-model: llama* mistral* mixtral qwen* gemma* phi3 deepseek* olmo* chatglm
  untied-model: llama* mistral* mixtral qwen* phi* deepseek* olmo*
  # Model types that round their vocabulary up by themselves.
  config-vocabulary-padding: pad_vocab_size_multiple make_vocab_size_divisible_by
