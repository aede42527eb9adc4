# The Python calls that sizes are followed into. `arguments` lists the parameters in order, each as
# its role or as keyword=role; _ has none, and those after * are keywords only. Under a class's name
# they follow `self`.
calls:
  # Layers. Source: torch.nn.
  - names: torch.nn.Linear
    action: layer
    library: torch
    arguments: in_features=in out_features=out _ device dtype=type
    fixed: {weight: out in}
  - {names: torch.nn.LazyLinear, action: layer, library: torch, arguments: out_features=out _ device dtype=type}
  - {names: torch.nn.LazyConv2d, action: layer, library: torch-convolution, arguments: out_channels=out * device dtype=type}
  - names: torch.nn.LSTM torch.nn.GRU torch.nn.RNN
    action: layer
    library: torch
    arguments: input_size=in hidden_size=inner * device dtype=type
  - names: >
      torch.nn.Conv1d torch.nn.Conv2d torch.nn.Conv3d
    action: layer
    library: torch-convolution
    arguments: in_channels=in out_channels=out kernel_size=kernel _ _ _ groups _ _ device dtype=type
  - names: torch.nn.ConvTranspose1d torch.nn.ConvTranspose2d torch.nn.ConvTranspose3d
    action: layer
    library: torch-convolution
    arguments: in_channels=in out_channels=out kernel_size=kernel _ _ _ groups _ _ _ device dtype=type
  - names: torch.nn.MultiheadAttention
    action: layer
    library: torch
    arguments: embed_dim=in num_heads=heads * device dtype=type
  - names: torch.nn.TransformerEncoderLayer torch.nn.TransformerDecoderLayer
    action: layer
    library: torch
    arguments: d_model=in nhead=heads dim_feedforward=inner * device dtype=type
  - names: torch.nn.Transformer
    action: layer
    library: torch
    arguments: d_model=in nhead=heads _ _ dim_feedforward=inner * device dtype=type
  - {names: torch.nn.Embedding, action: table, arguments: num_embeddings=rows embedding_dim=out, fixed: {weight: rows out}}
  - names: transformer_engine.pytorch.Linear transformer_engine.pytorch.LayerNormLinear
    action: layer
    library: transformer-engine
    arguments: in_features=in out_features=out * params_dtype=type
  - names: transformer_engine.pytorch.LayerNormMLP
    action: layer
    library: transformer-engine
    arguments: hidden_size=in ffn_hidden_size=inner * params_dtype=type
  - names: transformer_engine.pytorch.TransformerLayer
    action: layer
    library: transformer-engine
    arguments: hidden_size=in ffn_hidden_size=inner num_attention_heads=heads * kv_channels=head params_dtype=type
  - names: transformer_engine.pytorch.MultiheadAttention
    action: layer
    library: transformer-engine
    arguments: hidden_size=in num_attention_heads=heads kv_channels=head * params_dtype=type
  - {names: transformer_engine.pytorch.DotProductAttention, action: layer, library: torch-attention, arguments: _ kv_channels=head}

  # Blocks of linear layers, by package and class, from whichever of its modules. Source:
  # timm/layers/mlp.py, timm/models/vision_transformer.py and mamba_ssm/modules.
  - {names: timm.Mlp, action: block, library: torch, arguments: in_features=in hidden_features=out}
  - {names: timm.Attention timm.Block, action: block, library: torch, arguments: dim=in num_heads=heads}
  - {names: mamba_ssm.Mamba mamba_ssm.Mamba2, action: block, library: torch, arguments: d_model=in * device dtype=type}
  # Source: mmcv/cnn/bricks/conv_module.py and transformer.py.
  - names: mmcv.ConvModule
    action: block
    library: torch-convolution
    arguments: in_channels=in out_channels=out kernel_size=kernel _ _ _ groups
  - {names: mmcv.FFN, action: block, library: torch, arguments: embed_dims=in feedforward_channels=out}
  - {names: mmcv.MultiheadAttention, action: block, library: torch, arguments: embed_dims=in num_heads=heads}

  # Products.
  - names: torch.matmul torch.mm torch.bmm torch.Tensor.matmul torch.Tensor.mm torch.Tensor.bmm
    action: product
    library: torch
    arguments: input=a other=b * mat2=b2
  - {names: torch.Tensor.__matmul__, action: product, library: torch, arguments: a b}
  - {names: torch.einsum, action: einsum, library: torch}
  - {names: torch.addmm torch.baddbmm, action: product, library: torch, arguments: _ mat1=a mat2=b}
  - names: torch.nn.functional.linear
    action: product
    library: torch
    arguments: input=a weight=b
    fixed: {transb: T}
  - {names: torch._scaled_mm, action: product, library: torch-scaled-mm, arguments: input=a mat2=b, fixed: {type: fp8}}
  - names: torch.nn.functional.scaled_mm
    action: product
    library: torch-scaled-mm
    arguments: mat_a=a mat_b=b
    fixed: {type: fp8}
  - {names: torch._int_mm, action: product, library: torch-int-mm, arguments: input=a mat2=b, fixed: {type: int8}}
  - names: torch.nn.functional.conv1d torch.nn.functional.conv2d torch.nn.functional.conv3d
    action: convolution
    library: torch-convolution
    arguments: input weight

  # Attention. The head is the last size of each tensor.
  - names: torch.nn.functional.scaled_dot_product_attention
    action: attention
    library: torch-attention
    arguments: query=q _ value=v
  # Source: flash_attn/flash_attn_interface.py.
  - names: >
      flash_attn.flash_attn_func flash_attn.flash_attn_varlen_func flash_attn.flash_attn_with_kvcache
      flash_attn.flash_attn_kvpacked_func flash_attn.flash_attn_varlen_kvpacked_func
    action: attention
    library: flash-attention
    arguments: q
  - names: flash_attn.flash_attn_qkvpacked_func flash_attn.flash_attn_varlen_qkvpacked_func
    action: attention
    library: flash-attention
    arguments: qkv=q
  # Source: hopper/flash_attn_interface.py.
  - names: >
      flash_attn_interface.flash_attn_func flash_attn_interface.flash_attn_varlen_func
      flash_attn_interface.flash_attn_with_kvcache
    action: attention
    library: flash-attention-3
    arguments: q
  - {names: flash_attn_interface.flash_attn_qkvpacked_func, action: attention, library: flash-attention-3, arguments: qkv=q}

  # Source: cudnn-frontend, python/pygraph.
  - {names: cudnn.pygraph.sdpa cudnn.pygraph.sdpa_fp8, action: attention, library: cudnn-attention, arguments: _ q _ v}
  - names: cudnn.pygraph.sdpa_backward cudnn.pygraph.sdpa_fp8_backward
    action: attention
    library: cudnn-attention-backward
    arguments: _ q _ v
  - {names: cudnn.pygraph.matmul, action: product, library: cudnn, arguments: _ A=a B=b}
  - {names: cudnn.pygraph.conv_fprop, action: convolution, library: cudnn, arguments: _ image=input weight}

words:
  # A file is run where it has one of `python-libraries` and one of `python-hints`, or imports one
  # that does.
  python-libraries: torch cudnn transformer_engine flash_attn transformers mmcv
  python-hints: >
    Linear( Linear) Linear, nn.Linear te.Linear
    .linear( Conv1d Conv2d Conv3d ConvTranspose .conv1d( .conv2d( .conv3d( conv_fprop .matmul(
    .mm( bmm( addmm( scaled_mm( _int_mm( MultiheadAttention scaled_dot_product_attention flash_attn_
    TransformerEncoderLayer TransformerDecoderLayer TransformerLayer LayerNormMLP .sdpa
    einsum( LSTM( GRU( RNN( LazyConv2d DotProductAttention
    .from_config( resize_token_embeddings( attn_implementation= ForCausalLM( ForMaskedLM( LMHeadModel(
    ForConditionalGeneration( ForPreTraining( nn.Transformer( mamba_ssm timm.models.vision_transformer
    ConvModule( FFN(
  # With a configuration class of Hugging Face's, one of these may make a model.
  python-model-hints: Model( Classification( Answering( Modeling(
  # A script with one of these may build a model that only its configuration names.
  python-config-hints: hydra.main hydra_main hydra.initialize hydra.compose OmegaConf.load OmegaConf.from_cli LightningCLI( instantiate_from_config(
  python-attention-hints: scaled_dot_product_attention flash_attn_
  # Without one of these a project is FP32 throughout.
  python-type-hints: >
    float16 .half autocast tf32 matmul_precision float8 scaled_mm _int_mm flash_attn pygraph
    transformer_engine fp16 bf16 precision= use_amp HalfTensor flash_attention_ AmpOptimWrapper
    Fp16OptimizerHook
  python-narrow-type-hints: torch.float8 torch.float4 transformer_engine
  python-device-queries: get_device_capability get_device_properties is_bf16_supported
  # The types that a library's Python often refuses on the GPUs that are too old for them.
  python-gated-types: BF16 FP8 FP4
  # A project that has none of the first, and some of the second, only runs saved weights.
  python-training: >
    .backward( .optim. optim.Adam optim.SGD torch.optim Optimizer Trainer training_step autograd.grad
  python-loading-weights: .load_state_dict(
  python-overhead-hints: cuda

  usual-prefixes: >
    torch.nn.functional.=F. torch.nn.=nn. torch.Tensor.= transformer_engine.pytorch.=te. flash_attn.=
    flash_attn_interface.=

  torch-types: float64 float32 float16 bfloat16 float8_e4m3fn float8_e5m2 float4_e2m1fn_x2 int8 uint8 int32
  torch-type-aliases: double=float64 float=float32 half=float16 int=int32
  torch-factories: rand randn empty zeros ones
  torch-casts: half=float16 bfloat16=bfloat16 float=float32 double=float64 char=int8 int=int32
  # These keep a tensor's shape and type.
  same-shape-methods: >
    contiguous clone detach requires_grad_ pin_memory relu tanh sigmoid exp abs neg sqrt softmax clamp
    round normal_ uniform_ zero_ fill_ copy_ clamp_ mul_ div_ add_ masked_fill sin cos log rsqrt square
  same-shape-functions: >
    torch.sin torch.cos torch.exp torch.relu torch.tanh torch.sigmoid torch.softmax torch.clamp torch.round torch.nn.functional.relu
    torch.nn.functional.gelu torch.nn.functional.silu torch.nn.functional.softmax
    torch.nn.functional.dropout torch.nn.functional.layer_norm torch.nn.functional.rms_norm
  same-shape-layers: >
    ReLU LeakyReLU ELU GELU SiLU Mish Tanh Sigmoid Softplus Softmax LogSoftmax Dropout Dropout2d Identity
  # So do these, whose first argument is the width that they expect.
  normalisations: >
    LayerNorm=normalized_shape RMSNorm=normalized_shape BatchNorm1d=num_features BatchNorm2d=num_features
    BatchNorm3d=num_features SyncBatchNorm=num_features InstanceNorm1d=num_features InstanceNorm2d=num_features
  # After one of these, a tensor's shape is not known.
  reshaping-in-place: resize_ resize_as_ t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ set_
  # Their target has the shape of their input.
  elementwise-losses: mse_loss l1_loss smooth_l1_loss huber_loss binary_cross_entropy binary_cross_entropy_with_logits
  # These give back the model or tensor that they are given.
  pass-through: >
    torch.compile torch.nn.Parameter torch.nn.parameter.Parameter torch.nn.DataParallel
    torch.nn.parallel.DistributedDataParallel torch.jit.script torch.nn.utils.weight_norm
    torch.nn.utils.spectral_norm torch.nn.utils.parametrizations.weight_norm peft.get_peft_model
    torch.distributed.fsdp.FullyShardedDataParallel

  module-aliases: >
    flash_attn.flash_attn_interface=flash_attn flash_attn_3.flash_attn_interface=flash_attn_interface
    transformers.modeling_utils.PreTrainedModel=transformers.PreTrainedModel
    transformers.configuration_utils.PretrainedConfig=transformers.PretrainedConfig
    transformers.configuration_utils.PreTrainedConfig=transformers.PretrainedConfig
    transformers.PreTrainedConfig=transformers.PretrainedConfig
    omegaconf.omegaconf=omegaconf omegaconf.dictconfig=omegaconf dora.hydra_main=hydra.main
  lightning-modules: >
    pytorch_lightning.LightningModule lightning.LightningModule lightning.pytorch.LightningModule

  # How a project chooses a type for a whole model.
  autocast: torch.autocast torch.amp.autocast torch.cuda.amp.autocast
  fp8-autocast: transformer_engine.pytorch.fp8_autocast transformer_engine.pytorch.autocast
  fp8-recipes: >
    MXFP8BlockScaling=transformer-engine-mxfp8 NVFP4BlockScaling=transformer-engine-nvfp4
    Float8BlockScaling=transformer-engine-blocks
  precision-keywords: fp16 bf16 precision mixed_precision param_dtype use_amp
  # What mmengine's and mmcv's configurations name, as text, to train in mixed precision.
  precision-classes: AmpOptimWrapper Fp16OptimizerHook
  model-names: "*model* *net *net_* *module* *gpt* *encoder* *decoder* *transformer* self"

  # Hugging Face's classes of models, and those of them that end in a layer as wide as the vocabulary.
  hugging-face-models: "AutoModel* *Model *For[A-Z]*"
  hugging-face-language-models: "*CausalLM *LMHead* *MaskedLM *Seq2SeqLM *ConditionalGeneration *ForPreTraining"
  attention-implementations: flash_attention_2=flash-attention flash_attention_3=flash-attention-3

  # Dictionaries whose keys are attributes too.
  attribute-dictionaries: >
    yacs.config.CfgNode fvcore.common.config.CfgNode easydict.EasyDict munch.Munch addict.Dict box.Box
    ml_collections.ConfigDict ml_collections.config_dict.ConfigDict
  deep-merges: jsonmerge.merge deepmerge.always_merger.merge
  # These take an option's name, and then its default.
  option-readers: "*environ.get *getenv *DEFINE_*"
  job-scripts: .sh .bash .slurm .sbatch .sub .job .pbs
  python-launchers: >
    python* torchrun accelerate deepspeed srun mpirun mpiexec horovodrun fabric composer colossalai uv
    poetry pdm conda nohup singularity apptainer sbatch xvfb-run taskset numactl nice stdbuf pixi
    micromamba mamba nsys *.py
  # A script with one of these takes its type from a file or command with one of `launcher-settings`.
  launched-libraries: Accelerator( deepspeed. Trainer(
  launcher-settings: accelerate deepspeed distributed_type zero_optimization "enabled"
  # A tokenizer's name on Hugging Face's hub, unlike that of a method such as BPE.
  published-tokenizers: "*-* */* gpt2*"
  # The keys of configuration files and the options of scripts, in lower case, with _ for -.
  config-options: "*config *cfg *config_file *config_path *config_name *cfg_file *cfg_path *yaml* *hparams* conf opt base fname"
  precision-settings: "*precision *dtype fp16* bf16* *_fp16 *_bf16 *bfloat16 amp use_amp amp_enable*"
  # A Python file in one of these folders that defines no class is a configuration.
  config-folders: config configs conf cfg cfgs
  # Files that may give a script its sizes, and are not followed.
  unread-configs: "*.ini *.cfg *.jsonnet *.libsonnet Makefile justfile"
  # These only choose which other files and job scripts are worth a run.
  size-settings: "*dim *dims *dim_* *channel* *width* *hidden* *embd* *embed* d_* *vocab* *intermed* *inner* *ffn* *units *features *emb"
  layer-settings: >
    dim dims *_dim *_dims width widths *channels *hidden *hidden_size *embd d_model d_ff d_inner *vocab* *intermediate_size
    *embedding_size *latent_size *units
  width-settings: "dim *embed_dim *embed_dims *hidden_size *hidden_dim *embd d_model *width"
  head-settings: "*heads *n_head nhead"
  not-size-settings: >
    *step* *iter *iters *iter_* *iterations *epoch* *seed* *port *rate *freq *frequency *every* *interval* *warmup*
    *class* *label* *batch* *length* *_len *_id *_ids *samples *time* *fft* *img* *image* *theta* *epochs *milestones
    *position* *version* *_updates sr *fmax *limit* *workers *budget*

  other-devices: mps backends.mps xpu mtia
  file-probes: >
    os.listdir os.walk glob.glob glob.iglob os.path.exists os.path.isfile os.path.isdir
    os.scandir pathlib.Path.iterdir pathlib.Path.glob pathlib.Path.rglob

  clocks: >
    time.time time.perf_counter time.monotonic time.time_ns time.perf_counter_ns time.monotonic_ns
    timeit.default_timer datetime.datetime.now
  # A statement with one of these waits for the GPU, or may.
  synchronizes: "*sync* item cpu tolist numpy print barrier elapsed_time allclose equal assert_close float int"
