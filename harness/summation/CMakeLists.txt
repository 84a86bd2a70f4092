tilebench_folder(summation USES precision)
