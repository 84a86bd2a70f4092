tilebench_folder(PER_EVENT)
