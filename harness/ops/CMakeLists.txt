tilebench_folder(
  PUBLIC_HEADERS kernel.h kernel_info.h launch_param.h operation.h params.h registry.h status.h)
