#pragma once

#include <cstdint>

#include "tiling/scratch_sizes.h"

// Scratch sizes, as in scratch_sizes.h, and tilers, for the high-level calls that take a tiling. A
// tiler has a call take as many rows at a time as `bytes` of scratch hold. If that is none, it logs
// so, and the call will report its scratch. Fields that no call here reads may be left at zero.
namespace AscendC {

// The last dimension is a row. SoftMax's functions serve SimpleSoftMax too.
uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t size, bool reuses);
uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses);
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes,
                       either::SoftMaxTiling tiling);
inline constexpr auto& GetLogSoftMaxMaxTmpSize = GetSoftMaxMaxTmpSize;
inline constexpr auto& GetLogSoftMaxMinTmpSize = GetSoftMaxMinTmpSize;
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes,
                          either::LogSoftMaxTiling tiling);
uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                                     bool updates, bool is_basic_block = false,
                                     bool packs_statistics = false);
uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                                     bool updates, bool is_basic_block = false,
                                     bool packs_statistics = false);
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                              uint32_t bytes, either::SoftMaxTiling tiling, bool updates,
                              bool is_basic_block = false, bool packs_statistics = false);
uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t size, bool is_front,
                                  bool reuses);
uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t size, bool is_front,
                                  bool reuses);
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t bytes,
                           either::SoftMaxTiling tiling, bool is_front = false);
void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                                    uint32_t& max, uint32_t& min, bool updates,
                                    bool is_basic_block = false);
void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t sum_size,
                              uint32_t bytes, either::SoftMaxTiling tiling, bool updates,
                              bool is_basic_block = false);
bool IsBasicBlockInSoftMax(either::SoftMaxTiling tiling, uint32_t size = 2);

// Of [B, S, H]. `original` is the shape without padding. False for a shape or a size that won't do.
bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min,
                             bool is_basic_block = false);
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                          uint32_t size, either::RmsNormTiling tiling, bool is_basic_block = false);
bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                              bool is_basic_block, uint32_t& max, uint32_t& min);
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                           uint32_t size, bool reuses, bool is_basic_block,
                           either::DeepNormTiling tiling);
bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original, uint32_t size,
                               bool reuses, uint32_t& max, uint32_t& min,
                               bool is_basic_block = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes,
                              uint32_t size, bool reuses, either::BatchNormTiling tiling,
                              bool is_basic_block = false);

// Of [N, C, H, W].
void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t groups,
                               uint32_t& max, uint32_t& min);
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                              uint32_t groups, either::GroupNormTiling tiling);

// The shape is {B, S, H, H without its padding}.
void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                               uint32_t& min);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                              either::LayerNormTiling tiling);
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                                      bool reuses, either::LayerNormTiling tiling) {
  GetLayerNormNDTilingInfo(shape, bytes, size, reuses, tiling);
}
void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                   uint32_t& max, uint32_t& min);
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                                  bool reuses, either::LayerNormGradTiling tiling);
void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                       uint32_t& max, uint32_t& min);
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                                      bool reuses, either::LayerNormGradBetaTiling tiling);

// The shape is {A, R}, and rows are padded to a block.
void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, bool gives_rstd,
                               bool is_only_output, uint32_t& max, uint32_t& min);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, bool reuses,
                              bool gives_rstd, either::LayerNormSeparateTiling tiling);
void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gamma_size, uint32_t size,
                               bool reuses, bool gives_rstd, bool is_only_output, uint32_t& max,
                               uint32_t& min);

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min);
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes, uint32_t size,
                   either::PadTiling tiling);
void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                           const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min);
void UnPadTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                     either::UnPadTiling tiling);

bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                          int32_t outter, bool reuses, bool has_indices, TopKMode mode,
                          bool takes_largest, uint32_t size, uint32_t& max, uint32_t& min);
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner,
                    int32_t outter, int32_t k, uint32_t size, bool has_indices, TopKMode mode,
                    bool takes_largest, either::TopkTiling tiling);

// `type` is a TransposeType. The one that is emulated, TRANSPOSE_ND2ND_ONLY, needs no scratch.
void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t type, uint32_t& max,
                               uint32_t& min);
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, uint32_t type,
                            either::ConfusionTransposeTiling tiling);
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size,
                                         either::ConfusionTransposeTiling tiling);
inline constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;
inline constexpr auto& GetConfusionTransposeTilingInfo = GetTransposeTilingInfo;

}  // namespace AscendC
