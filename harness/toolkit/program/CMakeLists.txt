# The installed headers are those that are compiled into a user's program. They are no promise.
tilebench_folder(COLD PUBLIC_HEADERS acl.h cpu_interface.h host_floats.h launch.h)
