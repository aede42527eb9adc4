# How the output of a build that failed is read. The patterns are POSIX extended expressions.

# The cause is the first line that matches one of these.
errors:
  - '(^|[ :])(error|fatal)( #[0-9]+(-D)?)? *: '
  - '^ *[A-Za-z_.]*(Error|Exception): '
  - '^CMake Error'
  - 'undefined reference to|multiple definition of|cannot find -l'
  - '\*\*\* .*Stop\.$'
# Failing that, it is the last that matches one of these, which a sound build may print too.
hints:
  - 'not found|No such file or directory|Permission denied|Killed|No space left|No module named'
# Failing that, it is the last line that is not one of these.
summaries:
  - '^g?make(\[[0-9]+\])?: |^ninja: build stopped'

# One of the first few errors is the cause instead where it has a remedy here. `with` must be in the
# output too.
remedies:
  - when: 'Unsupported gpu architecture|not defined for option .gpu-(architecture|code)'
    do: this toolkit does not have that architecture. Take it off the list, choose another toolkit with --cuda, or build with --retarget --gpus LIST
  - when: 'Unknown CUDA arch'
    do: the installed torch does not know an entry of TORCH_CUDA_ARCH_LIST. Upgrade torch, or build with --retarget --gpus LIST
  - when: 'unsupported (GNU|clang) version|is greater than the maximum required version by CUDA'
    do: this toolkit refuses so new a host compiler. Name an older one with --env NVCC_CCBIN=PATH, which is CUDAHOSTCXX for CMake and CC and CXX for torch
  - when: 'The detected CUDA version .* mismatches the version'
    do: torch was built with another major version of CUDA. Choose that toolkit with --cuda, or install a torch that was built with this one
  - when: 'CUDA_HOME environment variable is not set'
    do: torch finds no toolkit, or is a build for the CPU. Install a CUDA build of torch, and pass --env CUDA_HOME=FOLDER
  - when: 'No module named .torch.'
    do: install torch in the Python that runs the build
  - when: 'No module named'
    do: install that package in the Python that runs the build; cuarch fetches nothing
  - when: 'IndexError: list index out of range'
    with: _get_cuda_arch_flags
    do: torch asks the visible GPUs for its list, and there are none. Pass --env TORCH_CUDA_ARCH_LIST=LIST, or build with --retarget --gpus LIST
  - when: 'Found no NVIDIA driver|No CUDA GPUs are available|no GPU was detected'
    do: the build asks a GPU for its list, and there is none. Give it a list, or build with --retarget --gpus LIST
  - when: 'CUDA_ARCHITECTURES is empty|CMAKE_CUDA_ARCHITECTURES must be'
    do: give CMake a list with -D CMAKE_CUDA_ARCHITECTURES=LIST; cuarch flags --for cmake --gpus LIST prints one
  - when: 'nvcc: (command )?not found|nvcc: No such file|No CMAKE_CUDA_COMPILER could be found|Failed to find nvcc|Could not find .?nvcc'
    do: put nvcc on PATH, or tell the build where it is with -D or --env
  - when: 'requires \.target sm_|not supported on \.target'
    do: the source uses an instruction that an architecture on the list lacks. Guard it with __CUDA_ARCH__, or take that architecture off the list
  - when: 'uses too much shared data'
    do: make the shared memory dynamic, and opt in with cudaFuncSetAttribute
  - when: 'Unresolved extern function|undefined reference to .__cudaRegisterLinkedBinary'
    do: device code that calls into another file needs -rdc=true and a device link
  - when: '(cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|nvrtc|nvToolsExt)[A-Za-z_0-9]*\.h: No such file|cannot find -l(cu|nccl|nv)'
    do: install that CUDA library with its headers, or add its folders to CPATH and LIBRARY_PATH
  - when: '(cutlass|cute|glm)/.*: No such file|does not contain a CMakeLists.txt'
    do: if it is in a submodule, run git submodule update --init --recursive
  - when: 'Killed|died due to signal 9|[Oo]ut of memory|Cannot allocate memory'
    do: the machine ran out of memory. Build with fewer jobs, as with -j 1
  - when: 'No space left on device'
    do: free some disk space; nvcc keeps its temporary files in TMPDIR
