tilebench_folder(PUBLIC_HEADERS event.h launch_kind.h site.h)
