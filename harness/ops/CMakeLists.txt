tilebench_folder(ops
  USES emulator precision
  PUBLIC_HEADERS kernel.h kernel_info.h launch_param.h operation.h params.h registry.h status.h)
