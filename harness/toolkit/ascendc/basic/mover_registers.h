#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"
#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"
#include "tilebench/toolkit/ascendc/basic/cube/unit_flags.h"

// The registers of the copies and of the cube. An empty one holds what an earlier kernel left.
namespace tilebench::ascendc::detail {

// For a call that takes `what` from an empty one.
std::string UnsetRegisterMessage(std::string_view what, std::string_view setter);

struct CopyRegisters {
  std::optional<uint64_t> padding;
  Site atomic_since;
};

struct CubeRegisters {
  std::array<std::optional<FeatureMap>, 2> feature_maps;  // by FmatrixMode
  std::optional<uint64_t> padding;
  bool padding_was_cleared = false;  // by InitSocState, which the vendor does not promise
  std::optional<int64_t> unfold_stride;
  std::optional<AscendC::Nz2NdParams> drained_matrices;
  std::optional<uint64_t> quantization_scalar;
  UnitFlags unit_flags;
  // Two small memories that only one pipe touches, and that therefore need no place in the trace.
  std::vector<std::byte> column_scales;         // C2PIPE2GM
  std::optional<int64_t> column_scales_offset;  // from SetFixPipeConfig
  std::vector<std::byte> sparse_indices;        // a byte for every four of L0B
};

}  // namespace tilebench::ascendc::detail
