tilebench_folder(trace USES device PUBLIC_HEADERS event.h launch_kind.h site.h)
