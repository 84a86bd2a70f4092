#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

// The names under which kernels include the vendor's toolkit.
namespace tilebench::loader {

// Toolkit headers that sources include, with the header of ours that stands in for each. What a
// kernel needs from the rest is included before it anyway.
constexpr const char* kAcl = "#include <tilebench/toolkit/program/acl.h>\n";
constexpr const char* kMatmul =
    "#include <cmath>\n#include <tilebench/toolkit/ascendc/matmul/matmul_intf.h>\n";
constexpr const char* kOpbase = "#include <tilebench/toolkit/compiler/detail/opbase_stand_in.h>\n";
constexpr std::pair<const char*, const char*> kStandIns[] = {
    {"acl/acl.h", kAcl},
    {"acl/acl_base.h", kAcl},
    {"acl/acl_rt.h", kAcl},
    {"adv_api/matmul/matmul.h", kMatmul},
    {"adv_api/matmul/matmul_intf.h", kMatmul},
    {"adv_api/matmul/tiling.h", kMatmul},
    {"adv_api/matmul_intf.h", kMatmul},
    {"lib/matmul/matmul.h", kMatmul},
    {"lib/matmul/matmul_intf.h", kMatmul},
    {"lib/matmul/tiling.h", kMatmul},
    {"lib/matmul_intf.h", kMatmul},
    {"lib/matrix/matmul/matmul.h", kMatmul},
    {"lib/matrix/matmul/tiling.h", kMatmul},
    {"op_kernel/math_util.h", kOpbase},
    {"op_kernel/platform_util.h", kOpbase},
    {"platform/platform_ascendc.h", "#include <tiling/platform/platform_ascendc.h>\n"},
    {"securec.h", "#include <tilebench/toolkit/host/securec.h>\n"},
    {"ascendc/host_api/tiling/template_argument.h", ""},
    {"cpu_debug_launch.h", ""},
    {"kernel_basic_intf.h", ""},
    {"kernel_common.h", ""},
    {"kernel_cube_intf.h", ""},
    {"kernel_event.h", ""},
    {"kernel_log.h", ""},
    {"kernel_macros.h", ""},
    {"kernel_reg.h", ""},
    {"kernel_tensor.h", ""},
    {"kernel_tiling/kernel_tiling.h", ""},
    {"kernel_tpipe.h", ""},
    {"kernel_type.h", ""},
    {"kernel_utils.h", ""},
    {"kernel_vec_intf.h", ""},
    {"register/op_impl_registry.h", ""},
    {"stub_def.h", "#include <cmath>\n#include <iomanip>\n"},
    {"stub_fun.h", ""},
    {"tikicpulib.h", ""},
    {"toolchain/slog.h", ""},
};

// tilebench installs these for host programs, where a tiling is a class that serialises itself. A
// kernel needs the plain structs of toolkit_macros.h, so stand-ins are found first. They keep only
// the standard headers, on which sources lean.
constexpr const char* kHostOnlyHeaders[] = {"graph/tensor.h", "graph/types.h",
                                            "register/tilingdata_base.h", "tiling/tiling_api.h"};
constexpr const char* kHostOnlyStandIn = "#include <algorithm>\n#include <vector>\n";

// The toolkit has hundreds of these. Each gets an empty stand-in when a source asks for it.
constexpr std::string_view kStandInFamilies[] = {
    "adv_api/",          "basic_api/",      "graph/",      "impl/dav_c220/",     "kernel_operator_",
    "kernel_struct_",    "lib/activation/", "lib/filter/", "lib/hccl/",          "lib/index/",
    "lib/math/",         "lib/matmul/",     "lib/matrix/", "lib/normalization/", "lib/pad/",
    "lib/quantization/", "lib/reduce/",     "lib/select/", "lib/sigmoid/",       "lib/sort/",
    "lib/transpose/",    "math/",           "pad/",        "quantization/",      "std/",
    "utils/debug/",      "utils/std/"};

inline bool IsOfStandInFamily(std::string_view name) {
  const auto includes = [&](std::string_view family) { return name.starts_with(family); };
  return std::ranges::any_of(kStandInFamilies, includes) && name.ends_with(".h");
}

}  // namespace tilebench::loader
