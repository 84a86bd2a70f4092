#pragma once

#include <string>
#include <string_view>

namespace tilebench::loader {

// Whether the name has a page in the vendor's reference for Ascend C's device code (CANN
// asc-devkit), and tilebench lacks it. It does no harm to leave a name here once it is added.
inline bool IsVendorsName(const std::string& name) {
  constexpr std::string_view kNames =
      " AddAttr AddInputTd AddOutputTd AddPlatformInfo AllGather AllReduce AllocMessage AlltoAll "
      "AlltoAllV AlltoAllvWrite AntiQuantize AsyncGetTensorC BatchWrite BitwiseAnd BitwiseNot "
      "BitwiseOr BitwiseXor BuildKernelRunContext BuildTilingContext Clamp CompileInfo "
      "ContextBuilder Conv3D Conv3DBackpropInput Cosize Crd2Idx Dequantize Fma GetBaseAddr "
      "GetBaseK GetBaseM GetBaseN GetOffsetC GetQueueNum GetRankDim GetRankId GetTilingFunc "
      "GetWindowsInAddr GetWindowsOutAddr HcclServerType InitV2 InterHcclGroupSync "
      "IrInstanceNum IsFinite IsInf IsNan KernelRunContextHolder LoadTilingLibrary LogicalAnd "
      "LogicalAnds LogicalNot LogicalOr LogicalOrs LogicalXor MakeCoord MakeFrameLayout "
      "MakeMemPtr MakePatternLayout MakeTensor MatmulPolicy MicroAPI NodeIoNum Nop "
      "OpTilingRegistry PhiloxRandom PostMessage Quantize QueueBarrier ReduceScatter Reg "
      "Scatter SetCcTiling SetCcTilingV2 SetInputStartPosition SetOpNameType SetOrgInputShape "
      "SetOrgWeightShape SetSingleOutputShape SetTensorScaleA SetTensorScaleB SetTiling "
      "SetWeight Simt SinCos SoftmaxFlash Squeeze TConv3DBackpropInputTiling TensorDataType "
      "TensorShape ";
  return kNames.find(' ' + name + ' ') != std::string_view::npos;
}

}  // namespace tilebench::loader
