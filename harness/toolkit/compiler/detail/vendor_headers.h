#pragma once

#include <string_view>
#include <utility>

// The names under which kernels include the vendor's toolkit.
namespace tilebench::loader {

// Toolkit headers that sources include, with the header of ours that stands in for each. What a
// kernel needs from the rest is included before it anyway.
constexpr const char* kAcl = "#include <tilebench/toolkit/compiler/detail/acl_stand_in.h>\n";
constexpr std::pair<const char*, const char*> kStandIns[] = {
    {"acl/acl.h", kAcl},        {"acl/acl_base.h", kAcl},
    {"acl/acl_rt.h", kAcl},     {"ascendc/host_api/tiling/template_argument.h", ""},
    {"cpu_debug_launch.h", ""}, {"kernel_basic_intf.h", ""},
    {"kernel_log.h", ""},       {"kernel_tiling/kernel_tiling.h", ""},
    {"kernel_type.h", ""},      {"kernel_utils.h", ""},
    {"lib/matmul_intf.h", ""},  {"tikicpulib.h", ""},
};

// tilebench installs these for host programs, where a tiling is a class that serialises itself. A
// kernel needs the plain structs of toolkit_macros.h, so stand-ins are found first. They keep only
// the standard headers, on which sources lean.
constexpr const char* kHostOnlyHeaders[] = {"register/tilingdata_base.h", "tiling/tiling_api.h"};
constexpr const char* kHostOnlyStandIn = "#include <algorithm>\n#include <vector>\n";

// The toolkit has hundreds of these. Each gets an empty stand-in when a source asks for it.
constexpr std::string_view kStandInFamilies[] = {
    "adv_api/",    "basic_api/",         "graph/",    "kernel_operator_", "lib/activation/",
    "lib/matmul/", "lib/normalization/", "lib/math/", "lib/matrix/",      "lib/pad/",
    "lib/reduce/", "utils/debug/"};

}  // namespace tilebench::loader
