tilebench_folder(kernels/common USES ops ascendc reference COLD)
