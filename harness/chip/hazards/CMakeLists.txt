tilebench_folder()
