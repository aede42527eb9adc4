# Shared libraries that pick their kernels by GPU, and so lack an image for some on purpose. A copy
# of one in a project is no part of the project. An entry stands for the names that it begins.
[libcublas, libcudnn, libcudss, libcufft, libcurand, libcusolver, libcusparse, libcutensor, libnccl,
 libnpp, libnvinfer, libnvjpeg, libnvshmem, libonnxruntime, libtensorflow, libtorch]
