tilebench_folder(LIBRARIES sqlite3)
