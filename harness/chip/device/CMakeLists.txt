tilebench_folder(COLD LIBRARIES xxhash PUBLIC_HEADERS call.h device.h pipe.h space.h)
