// Asks the Conv3DBackpropFilter tiler how it would cut one layer.
#include <iostream>
#include <vector>

#include "tiling/conv_backprop/conv3d_bp_filter_tiling.h"

int main() {
  const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance("Ascend910B2");
  ConvBackpropApi::Conv3dBpFilterTiling tiler(*platform);
  tiler.SetWeightShape(128, 128, 1, 3, 3);
  tiler.SetInputShape(1, 128, 17, 257, 257);
  tiler.SetGradOutputShape(1, 128, 17, 128, 128);
  tiler.SetStride(1, 2, 2);

  optiling::Conv3DBackpropFilterTilingData tiling;
  if (tiler.GetTiling(tiling) != 0) {
    std::cerr << tiler.GetLastError() << "\n";
    return 1;
  }
  auto& unit = tiling.basicBlockTiling;
  std::cout << "work unit: " << unit.get_singleCoreM() << " x " << unit.get_singleCoreN() << " x "
            << unit.get_singleCoreK() << "\n";

  std::vector<char> for_the_kernel(tiling.GetDataSize());
  tiling.SaveToBuffer(for_the_kernel.data(), for_the_kernel.size());
}
