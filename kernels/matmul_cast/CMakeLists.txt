tilebench_folder(kernels/matmul_cast USES common)
