tilebench_folder(COLD)
