# What holds for a block on every GPU, from the CUDA programming guide. The limits that differ are in
# architectures.yaml.
warp: 32
# KiB of shared memory with no opt-in.
shared: 48
# KiB of a multiprocessor's shared memory that the system keeps for each block.
reserved: {shared: 1, since: 80}
