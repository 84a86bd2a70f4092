#pragma once

#include <cstdint>

// The tiling of Conv3DBackpropFilter as a kernel reads it. Each list of fields is written once, for
// these structs, their serialisable twins in optiling::, and the debug log.
//
// For one batch entry, output plane and kernel plane, the gradient gains an M x K by K x N product.
// With c0 channels in 32 bytes, M is cout in 16s, N is hk * wk * cin with cin in c0s, and K is
// ho * wo in c0s. Shapes, strides, pads and dilations are as set. Sizes are in elements.
//
//   totalL1Size                    L1, in bytes
//   channelSize; cin1G, cout1G     c0; the blocks of c0 in cin and in M
//   m0, k0, n0                     a fractal: 16, c0, 16
//   baseM, baseK, baseN            the base block: one Mmad
//   stepM, stepKa; stepN, stepKb   base blocks in one L1 buffer of GradOutput; of Input
//   bl1Bound                       one L1 buffer of Input
//   *Pbuffer                       2 where the buffer is doubled, else 1
//   iterateOrder                   1 if tiles advance along M first, 0 along N
//   singleCoreM, N, K              one task. It may pass M or K, so clip it
//   singleCoreCout, Cin, Ho        the same task in channels and output rows
//   singleCoreBatch, Dk, Group     1
//   group, hf32Flag                1 and 0. The kernel's class honours other values; cin and cout
//                                  then count one group

#define CONV3D_BP_FILTER_PARAMS_FIELDS(FIELD) FIELD(uint32_t, totalL1Size)

#define CONV3D_BP_FILTER_DW_FIELDS(FIELD) \
  FIELD(uint32_t, batch)                  \
  FIELD(uint32_t, cin)                    \
  FIELD(uint32_t, cout)                   \
  FIELD(uint32_t, cin1G)                  \
  FIELD(uint32_t, cout1G)                 \
  FIELD(uint32_t, dout)                   \
  FIELD(uint32_t, ho)                     \
  FIELD(uint32_t, wo)                     \
  FIELD(uint32_t, di)                     \
  FIELD(uint32_t, hi)                     \
  FIELD(uint32_t, wi)                     \
  FIELD(uint32_t, dk)                     \
  FIELD(uint32_t, hk)                     \
  FIELD(uint32_t, wk)                     \
  FIELD(uint32_t, group)                  \
  FIELD(uint32_t, strideD)                \
  FIELD(uint32_t, strideH)                \
  FIELD(uint32_t, strideW)                \
  FIELD(uint32_t, padFront)               \
  FIELD(uint32_t, padBack)                \
  FIELD(uint32_t, padUp)                  \
  FIELD(uint32_t, padDown)                \
  FIELD(uint32_t, padLeft)                \
  FIELD(uint32_t, padRight)               \
  FIELD(uint32_t, dilationD)              \
  FIELD(uint32_t, dilationH)              \
  FIELD(uint32_t, dilationW)              \
  FIELD(uint32_t, channelSize)            \
  FIELD(uint32_t, al0Pbuffer)             \
  FIELD(uint32_t, bl0Pbuffer)             \
  FIELD(uint32_t, cl0Pbuffer)             \
  FIELD(uint32_t, al1Pbuffer)             \
  FIELD(uint32_t, bl1Pbuffer)             \
  FIELD(uint32_t, baseM)                  \
  FIELD(uint32_t, baseK)                  \
  FIELD(uint32_t, baseN)                  \
  FIELD(uint32_t, m0)                     \
  FIELD(uint32_t, k0)                     \
  FIELD(uint32_t, n0)                     \
  FIELD(uint32_t, stepM)                  \
  FIELD(uint32_t, stepN)                  \
  FIELD(uint32_t, stepKa)                 \
  FIELD(uint32_t, stepKb)                 \
  FIELD(uint32_t, iterateOrder)           \
  FIELD(uint32_t, bl1Bound)               \
  FIELD(uint32_t, hf32Flag)               \
  FIELD(uint32_t, singleCoreDk)           \
  FIELD(uint32_t, singleCoreGroup)        \
  FIELD(uint32_t, singleCoreCout)         \
  FIELD(uint32_t, singleCoreHo)           \
  FIELD(uint64_t, singleCoreBatch)        \
  FIELD(uint64_t, singleCoreCin)

#define CONV3D_BP_FILTER_BASIC_BLOCK_FIELDS(FIELD) \
  FIELD(uint32_t, singleCoreM)                     \
  FIELD(uint32_t, singleCoreN)                     \
  FIELD(uint32_t, singleCoreK)

namespace AscendC::tiling {

#define CONV3D_BP_FILTER_MEMBER(type, name) type name = 0;

struct Conv3DBpFilterParams {
  CONV3D_BP_FILTER_PARAMS_FIELDS(CONV3D_BP_FILTER_MEMBER)
};

struct TConv3DBpFilterTiling {
  CONV3D_BP_FILTER_DW_FIELDS(CONV3D_BP_FILTER_MEMBER)
};

struct TConv3DBpFilterBasicBlockTiling {
  CONV3D_BP_FILTER_BASIC_BLOCK_FIELDS(CONV3D_BP_FILTER_MEMBER)
};

#undef CONV3D_BP_FILTER_MEMBER

struct Conv3DBackpropFilterTilingData {
  Conv3DBpFilterParams params;
  TConv3DBpFilterTiling dwTiling;
  TConv3DBpFilterBasicBlockTiling basicBlockTiling;
};

}  // namespace AscendC::tiling
