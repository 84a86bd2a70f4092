#include "tilebench/toolkit/host/framework/helpers.h"

#include <algorithm>

#include "tilebench/toolkit/host/framework/tiling_base.h"

namespace Ops::Base {
namespace {

bool HasRegisters(const platform_ascendc::PlatformAscendC& platform) {
  return platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND950;
}

}  // namespace

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

bool IsUnknownShape(const gert::Shape& shape) {
  return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) > 0;
}

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetDimNum(rank);
  std::fill_n(&shape[0], shape.GetDimNum(), ge::UNKNOWN_DIM);
}

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one = {1};
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the vendor's signature
  return shape.IsScalar() ? one : shape;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  size_t rank = 0;
  for (const gert::Shape* shape : shapes) rank = std::max(rank, shape->GetDimNum());
  gert::Shape joined;
  for (size_t axis = 0; axis < rank; ++axis) joined.AppendDim(1);
  for (const gert::Shape* shape : shapes) {
    for (size_t axis = 0; axis < shape->GetDimNum(); ++axis) {
      int64_t& extent = joined[rank - shape->GetDimNum() + axis];
      if (extent == 1) extent = (*shape)[axis];
      if ((*shape)[axis] == 1 || (*shape)[axis] == extent) continue;
      tilebench::host::LogError("", 0, "the shapes %s do not broadcast", ToString(shapes).c_str());
      return false;
    }
  }
  *result = joined;
  return true;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes(std::min(inputs, context->GetComputeNodeInputNum()));
  for (size_t input = 0; input < shapes.size(); ++input) {
    shapes[input] = context->GetInputShape(input);
  }
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output) {
    *context->GetOutputShape(output) = *context->GetInputShape(0);
  }
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  const gert::Shape& input = *context->GetInputShape(0);
  const auto rank = static_cast<int64_t>(input.GetDimNum());
  gert::Shape axes;
  if (!GetConstIntToShape(context, 1, axes)) return ge::GRAPH_FAILED;
  std::vector<bool> is_reduced(rank + 1, axes.IsScalar());  // no axes are all axes
  for (size_t index = 0; index < axes.GetDimNum(); ++index) {
    if (!CheckAxisBounds(rank, axes[index])) return ge::GRAPH_FAILED;
    is_reduced[axes[index] < 0 ? axes[index] + rank : axes[index]] = true;
  }
  const bool* keeps = context->GetAttrs()->GetBool(0);
  gert::Shape& output = *context->GetOutputShape(0) = {};
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (!is_reduced[axis]) output.AppendDim(input[axis]);
    if (is_reduced[axis] && keeps != nullptr && *keeps) output.AppendDim(1);
  }
  return ge::GRAPH_SUCCESS;
}

bool GetConstIntToShape(const gert::ExtendedKernelContext* context, int64_t input,
                        gert::Shape& values) {
  const gert::Tensor* tensor = context->GetInputTensor(input);
  if (tensor == nullptr || tensor->bytes.size() != tensor->GetSize()) return false;
  const bool is_wide = tensor->type == ge::DT_INT64 || tensor->type == ge::DT_UINT64;
  if (!is_wide && tensor->type != ge::DT_INT32 && tensor->type != ge::DT_UINT32) return false;
  values = {};
  for (int64_t index = 0; index < tensor->GetShapeSize(); ++index) {
    values.AppendDim(is_wide ? tensor->GetData<int64_t>()[index]
                             : tensor->GetData<int32_t>()[index]);
  }
  return true;
}

bool IsRegbaseSocVersion(const gert::TilingContext* context) {
  return HasRegisters(PlatformOf(context));
}
bool IsRegbaseSocVersion(const gert::TilingParseContext* context) {
  return HasRegisters(PlatformOf(context));
}

ge::graphStatus TilingBaseClass::DoTiling() {
  ge::graphStatus status = GetShapeAttrsInfo();
  if (status == ge::GRAPH_SUCCESS) status = GetPlatformInfo();
  if (status == ge::GRAPH_SUCCESS && !IsCapable()) status = ge::GRAPH_PARAM_INVALID;
  for (const auto step : {&TilingBaseClass::DoOpTiling, &TilingBaseClass::DoLibApiTiling,
                          &TilingBaseClass::GetWorkspaceSize, &TilingBaseClass::PostTiling}) {
    if (status == ge::GRAPH_SUCCESS) status = (this->*step)();
  }
  if (status == ge::GRAPH_SUCCESS) context_->SetTilingKey(GetTilingKey());
  return status;
}

}  // namespace Ops::Base
