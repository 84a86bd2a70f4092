#include "tilebench/toolkit/host/vendor_headers.h"

#include <fmt/core.h>

#include <iterator>
#include <sstream>
#include <vector>

namespace tilebench::host {
namespace {

// Each of `names`, with .h after it and under each of `folders`, stands for `header`.
struct Family {
  const char* header;
  const char* folders;
  const char* names;
};

constexpr Family kFamilies[] = {
    {"tilebench/toolkit/host/framework/framework.h", "graph",
     "ascend_string c_types ge_error_codes utils/type_utils"},
    {"tilebench/toolkit/host/framework/graph_operator.h", "graph", "operator operator_reg"},
    {"tilebench/toolkit/host/framework/graph_operator.h", "register",
     "op_config_registry op_def op_def_registry"},
    {"tilebench/toolkit/host/framework/framework.h", "register", "op_impl_registry register_types"},
    {"tilebench/toolkit/host/framework/framework.h", "exe_graph/runtime runtime",
     "continuous_vector infer_datatype_context infer_shape_context infer_shape_range_context "
     "kernel_run_context runtime_attrs runtime_tensor shape storage_format storage_shape tensor "
     "tiling_context tiling_parse_context"},
    {"tilebench/toolkit/host/framework/framework.h", ". op_common",
     "base/err_msg log/error_code log/log toolchain/slog"},
    {"tilebench/toolkit/host/framework/helpers.h", ". op_host op_common/op_host",
     "infershape_broadcast_util infershape_elewise_util infershape_reduce_util tiling_base_util "
     "util/const_util util/math_util util/opbase_export util/platform_util util/shape_util"},
    {"tilebench/toolkit/host/framework/helpers.h", "atvoss/elewise", "elewise_tiling"},
    {"tilebench/toolkit/host/framework/tiling_base.h", "op_host op_common/op_host",
     "tiling_base_class"},
    {"tilebench/toolkit/host/template_keys.h", "ascendc/host_api/tiling tiling",
     "template_argument"},
    {"platform/platform_info.h", "platform", "platform_info_def platform_infos_def soc_spec"},
    {"tiling/platform/platform_ascendc.h", "platform utils/tiling/platform", "platform_ascendc"},
    {"tiling/tiling_structs.h", "kernel_tiling", "kernel_tiling"},
    {"tiling/tiling_api.h", "tiling/softmax", "softmax_tiling"},
    {"tiling/tiling_api.h", ". adv_api lib", "tiling_api"},
    {"tiling/tiling_api.h", "adv_api/math lib/math tiling/math",
     "cos_tiling exp_tiling log_tiling power_tiling sign_tiling sin_tiling"},
    {"tiling/tiling_api.h", "tiling", "broadcast/broadcast_tiling sort/sort_tiling_intf"},
    {"tiling/matmul_tiling.h", "adv_api/matmul lib/matmul matmul tiling/matmul tiling/matrix",
     "bmm_tiling matmul_tiling matmul_tiling_base matmul_tilingdata"},
    {"tilebench/toolkit/host/mki/mki.h", "mki",
     "base/kernel_base base/operation_base bin_handle kernel kernel_info launch_param operation "
     "tensor types"},
    {"tilebench/toolkit/host/mki/mki.h", "mki/utils",
     "SVector/SVector any/any assert/assert checktensor/check_tensor compare/compare "
     "const/op_const env/env fp16/fp16_t log/log math/math math/tensor_utils "
     "platform/platform_info status/status"},
    {"tilebench/toolkit/host/mki/mki.h", "mki_loader", "op_register"},
    {"tilebench/toolkit/host/securec.h", ".", "securec"},
};

std::vector<std::string> WordsOf(const char* text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

const std::map<std::string, std::string>& StandIns() {
  static const auto all = [] {
    std::map<std::string, std::string> files;
    for (const Family& family : kFamilies) {
      for (const std::string& folder : WordsOf(family.folders)) {
        for (const std::string& name : WordsOf(family.names)) {
          files[fmt::format("{}/{}.h", folder, name)] =
              fmt::format("#include <{}>\n", family.header);
        }
      }
    }
    return files;
  }();
  return all;
}

}  // namespace tilebench::host
