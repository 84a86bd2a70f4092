// y = x / sqrt(mean(x * x) + epsilon) * gamma, along the last axis.

#include "../op_kernel/rms_norm_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr int64_t kMaxColumns = 8192;  // so that a row's buffers fit UB

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  const int64_t columns = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
  if (columns != x[x.GetDimNum() - 1] || columns % 16 != 0 || columns > kMaxColumns) {
    OP_LOGE(context, "gamma and a row of x need one length, a multiple of 16 up to %ld",
            kMaxColumns);
    return ge::GRAPH_FAILED;
  }
  const int64_t cores =
      platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  const int64_t rows = x.GetShapeSize() / columns;
  const int64_t rows_per_block = (rows + cores - 1) / cores;
  *context->GetTilingData<RmsNormPlan>() = {rows, rows_per_block, static_cast<int32_t>(columns),
                                            *context->GetAttrs()->GetFloat(0)};
  return context->SetBlockDim((rows + rows_per_block - 1) / rows_per_block);
}

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

class RmsNorm : public ops::OpDef {
 public:
  explicit RmsNorm(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_BF16};
    Input("x").DataType(types);
    Input("gamma").DataType(types);
    Output("y").DataType(types);
    Attr("epsilon").AttrType(ops::OPTIONAL).Float(1e-6F);
    SetInferShape(InferShape);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

OP_ADD(RmsNorm);

}  // namespace
