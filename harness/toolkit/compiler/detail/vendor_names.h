#pragma once

#include <string>
#include <string_view>

namespace tilebench::loader {

// Whether the name has a page in the vendor's reference for Ascend C's device code (CANN
// asc-devkit), and tilebench lacks it. It does no harm to leave a name here once it is added.
inline bool IsVendorsName(const std::string& name) {
  constexpr std::string_view kNames =
      " AddAttr AddInputTd AddOutputTd AddPlatformInfo AllGather AllReduce AllocMessage AlltoAll "
      "AlltoAllV AlltoAllvWrite AntiQuantize AscendQuant AsyncGetTensorC BatchNorm BatchWrite "
      "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BuildKernelRunContext BuildTilingContext "
      "Clamp CompileInfo ContextBuilder Conv3D Conv3DBackpropInput Cosize Crd2Idx DeepNorm "
      "Dequantize Digamma Fma GetBaseAddr GetBaseK GetBaseM GetBaseN GetOffsetC GetQueueNum "
      "GetRankDim GetRankId GetTilingFunc GetWindowsInAddr GetWindowsOutAddr GroupNorm "
      "HcclServerType InitV2 InterHcclGroupSync IrInstanceNum IsFinite IsInf IsNan "
      "KernelRunContextHolder LayerNormGrad LayerNormGradBeta Lgamma LoadTilingLibrary "
      "LogicalAnd LogicalAnds LogicalNot LogicalOr LogicalOrs LogicalXor MakeCoord "
      "MakeFrameLayout MakeLayout MakeMemPtr MakePatternLayout MakeShape MakeStride MakeTensor "
      "MatmulPolicy MicroAPI NodeIoNum Nop Normalize OpTilingRegistry PhiloxRandom PostMessage "
      "Quantize QueueBarrier ReduceAll ReduceAny ReduceProd ReduceScatter ReduceXorSum Reg "
      "Scatter SetCcTiling SetCcTilingV2 SetInputStartPosition SetOpNameType SetOrgInputShape "
      "SetOrgWeightShape SetSingleOutputShape SetTensorScaleA SetTensorScaleB SetTiling "
      "SetWeight Simt SinCos SoftmaxFlash SoftmaxFlashV3 SoftmaxGradFront Squeeze "
      "TConv3DBackpropInputTiling TensorDataType TensorShape TransData UnPad WelfordFinalize "
      "WelfordUpdate ";
  return kNames.find(' ' + name + ' ') != std::string_view::npos;
}

}  // namespace tilebench::loader
