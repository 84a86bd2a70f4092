tilebench_folder(COLD LIBRARIES xxhash PUBLIC_HEADERS device.h space.h)
