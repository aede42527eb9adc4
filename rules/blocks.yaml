# What holds for a block on every GPU, from the CUDA programming guide. The limits that differ are in
# architectures.yaml.
warp: 32
threads: 1024
# The most in x, y and z.
block: [1024, 1024, 64]
grid: [2147483647, 65535, 65535]
# As cuda_occupancy.h counts them: a warp gets registers in multiples of `unit`, and a block is
# charged for a multiple of `warps`.
registers: {most: 65536, unit: 256, warps: 4}
# KiB of shared memory with no opt-in.
shared: 48
# KiB of a multiprocessor's shared memory that the system keeps for each block.
# From `in-cubins` on, a linked cubin counts them in each kernel's size.
reserved: {shared: 1, since: 80, in-cubins: 90}
# The first architecture whose blocks can be launched in clusters.
clusters: 90
