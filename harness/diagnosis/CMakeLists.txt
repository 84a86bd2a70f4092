tilebench_folder(diagnosis USES precision)
