tilebench_folder(kernels/addcustom USES common)
