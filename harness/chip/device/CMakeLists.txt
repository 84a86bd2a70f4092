tilebench_folder(COLD LIBRARIES xxhash PUBLIC_HEADERS call.h device.h space.h)
