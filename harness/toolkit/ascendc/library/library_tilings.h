#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/data_format.h"

// The structs that a host tiler fills for the high-level calls, with the vendor's fields in the
// vendor's order. Each is a list of FIELD(type, name), from which the host's classes are made too,
// and the kernel compiler lays out a case's values.

// clang-format off
#define TILEBENCH_CUBE_TILING(FIELD)                                                               \
  FIELD(int32_t, usedCoreNum) FIELD(int32_t, M) FIELD(int32_t, N) FIELD(int32_t, Ka)               \
  FIELD(int32_t, Kb) FIELD(int32_t, singleCoreM) FIELD(int32_t, singleCoreN)                       \
  FIELD(int32_t, singleCoreK) FIELD(int32_t, baseM) FIELD(int32_t, baseN) FIELD(int32_t, baseK)    \
  FIELD(int32_t, depthA1) FIELD(int32_t, depthB1) FIELD(int32_t, stepM) FIELD(int32_t, stepN)      \
  FIELD(int32_t, isBias) FIELD(int32_t, transLength) FIELD(int32_t, iterateOrder)                  \
  FIELD(int32_t, shareMode) FIELD(int32_t, shareL1Size) FIELD(int32_t, shareL0CSize)               \
  FIELD(int32_t, shareUbSize) FIELD(int32_t, batchM) FIELD(int32_t, batchN)                        \
  FIELD(int32_t, singleBatchM) FIELD(int32_t, singleBatchN) FIELD(int32_t, stepKa)                 \
  FIELD(int32_t, stepKb) FIELD(int32_t, depthAL1CacheUB) FIELD(int32_t, depthBL1CacheUB)           \
  FIELD(int32_t, dbL0A) FIELD(int32_t, dbL0B) FIELD(int32_t, dbL0C) FIELD(int32_t, ALayoutInfoB)   \
  FIELD(int32_t, ALayoutInfoS) FIELD(int32_t, ALayoutInfoN) FIELD(int32_t, ALayoutInfoG)           \
  FIELD(int32_t, ALayoutInfoD) FIELD(int32_t, BLayoutInfoB) FIELD(int32_t, BLayoutInfoS)           \
  FIELD(int32_t, BLayoutInfoN) FIELD(int32_t, BLayoutInfoG) FIELD(int32_t, BLayoutInfoD)           \
  FIELD(int32_t, CLayoutInfoB) FIELD(int32_t, CLayoutInfoS1) FIELD(int32_t, CLayoutInfoN)          \
  FIELD(int32_t, CLayoutInfoG) FIELD(int32_t, CLayoutInfoS2) FIELD(int32_t, BatchNum)              \
  FIELD(int32_t, mxTypePara)

#define TILEBENCH_SOFTMAX_TILING(FIELD)                                                            \
  FIELD(uint32_t, srcM) FIELD(uint32_t, srcK) FIELD(uint32_t, srcSize) FIELD(uint32_t, outMaxM)    \
  FIELD(uint32_t, outMaxK) FIELD(uint32_t, outMaxSize) FIELD(uint32_t, splitM)                     \
  FIELD(uint32_t, splitK) FIELD(uint32_t, splitSize) FIELD(uint32_t, reduceM)                      \
  FIELD(uint32_t, reduceK) FIELD(uint32_t, reduceSize) FIELD(uint32_t, rangeM)                     \
  FIELD(uint32_t, tailM) FIELD(uint32_t, tailSplitSize) FIELD(uint32_t, tailReduceSize)

#define TILEBENCH_RMS_NORM_TILING(FIELD)                                                           \
  FIELD(uint32_t, bLength) FIELD(uint32_t, sLength) FIELD(uint32_t, hLength)                       \
  FIELD(uint32_t, originalHLength) FIELD(float, reciprocalOfHLength)                               \
  FIELD(uint32_t, mainBshLength) FIELD(uint32_t, mainBsLength) FIELD(uint32_t, mainBsLengthAlign)  \
  FIELD(uint32_t, loopRound) FIELD(uint32_t, inputTailPos) FIELD(uint32_t, tailBshLength)          \
  FIELD(uint32_t, tailBsLength)

#define TILEBENCH_LAYER_NORM_TILING(FIELD)                                                         \
  FIELD(uint32_t, bLength) FIELD(uint32_t, sLength) FIELD(uint32_t, hLength)                       \
  FIELD(uint32_t, originalHLength) FIELD(uint32_t, inputXSize) FIELD(uint32_t, meanVarSize)        \
  FIELD(uint32_t, numberOfTmpBuf) FIELD(uint32_t, meanTmpTensorPos)                                \
  FIELD(uint32_t, meanTmpTensorSize) FIELD(uint32_t, varianceTmpTensorPos)                         \
  FIELD(uint32_t, varianceTmpTensorSize) FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize)   \
  FIELD(uint32_t, firstTmpStartPos) FIELD(uint32_t, secondTmpStartPos)                             \
  FIELD(uint32_t, thirdTmpStartPos) FIELD(uint32_t, loopRound) FIELD(uint32_t, inputRoundSize)     \
  FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos) FIELD(uint32_t, meanVarRoundSize)   \
  FIELD(uint32_t, meanVarTailSize) FIELD(uint32_t, meanVarTailPos) FIELD(uint32_t, bshCurLength)   \
  FIELD(uint32_t, bsCurLength) FIELD(float, lastDimValueBack)

#define TILEBENCH_LAYER_NORM_SEPARATE_TILING(FIELD)                                                \
  FIELD(uint32_t, aLength) FIELD(uint32_t, rLength) FIELD(uint32_t, halfAddRepeatTimes)            \
  FIELD(uint32_t, rHeadLength) FIELD(float, k2Rec) FIELD(float, k2RRec)                            \
  FIELD(uint32_t, inputXSize) FIELD(uint32_t, meanVarSize) FIELD(uint32_t, numberOfTmpBuf)         \
  FIELD(uint32_t, varianceTmpTensorPos) FIELD(uint32_t, varianceTmpTensorSize)                     \
  FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize) FIELD(uint32_t, firstTmpStartPos)        \
  FIELD(uint32_t, secondTmpStartPos) FIELD(uint32_t, thirdTmpStartPos) FIELD(uint32_t, loopRound)  \
  FIELD(uint32_t, inputRoundSize) FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos)     \
  FIELD(uint32_t, meanVarRoundSize) FIELD(uint32_t, meanVarTailSize)                               \
  FIELD(uint32_t, meanVarTailPos) FIELD(uint32_t, arCurLength) FIELD(uint32_t, aCurLength)         \
  FIELD(float, rValueBack)

#define TILEBENCH_LAYER_NORM_GRAD_TILING(FIELD)                                                    \
  FIELD(uint32_t, stackBufferSize) FIELD(uint32_t, bLength) FIELD(uint32_t, sLength)               \
  FIELD(uint32_t, hLength) FIELD(uint32_t, originalHLength) FIELD(uint32_t, oneCalSize)            \
  FIELD(uint32_t, nohCalSize) FIELD(uint32_t, loopNum) FIELD(uint32_t, tailSize)                   \
  FIELD(uint32_t, nohTailSize) FIELD(uint32_t, tmpTensorBSHPos) FIELD(uint32_t, tmpTensorBSHSize)  \
  FIELD(uint32_t, pdVarTensorPos) FIELD(uint32_t, pdVarTensorSize)                                 \
  FIELD(uint32_t, pdMeanTensorPos) FIELD(uint32_t, pdMeanTensorSize) FIELD(uint32_t, x1TensorPos)  \
  FIELD(uint32_t, x1TensorSize) FIELD(uint32_t, x2TensorPos) FIELD(uint32_t, x2TensorSize)         \
  FIELD(uint32_t, x3TensorPos) FIELD(uint32_t, x3TensorSize) FIELD(uint32_t, tmpTensorPos)         \
  FIELD(uint32_t, tmpTensorSize) FIELD(uint32_t, tmpTensor1Pos) FIELD(uint32_t, tmpTensor1Size)    \
  FIELD(uint32_t, tmpTensor2Pos) FIELD(uint32_t, tmpTensor2Size) FIELD(uint32_t, lastDimValueBack) \
  FIELD(uint32_t, lastDimValueBackMulTwo)

#define TILEBENCH_LAYER_NORM_GRAD_BETA_TILING(FIELD)                                               \
  FIELD(uint32_t, stackBufferSize) FIELD(uint32_t, bLength) FIELD(uint32_t, sLength)               \
  FIELD(uint32_t, hLength) FIELD(uint32_t, originalHLength) FIELD(uint32_t, bshLength)             \
  FIELD(uint32_t, bsLength) FIELD(uint32_t, oneCalSize) FIELD(uint32_t, numberOfTmpBuf)            \
  FIELD(uint32_t, loopRound) FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos)          \
  FIELD(uint32_t, bsTailSize) FIELD(uint32_t, bshCurLength) FIELD(uint32_t, bsCurLength)           \
  FIELD(uint32_t, gammaTempTensorPos) FIELD(uint32_t, betaTempTensorPos)                           \
  FIELD(uint32_t, inputDyTmpTensorPos) FIELD(uint32_t, resForGammaTmpTensorPos)                    \
  FIELD(uint32_t, reserved)

#define TILEBENCH_BATCH_NORM_TILING(FIELD)                                                         \
  FIELD(uint32_t, originalBLength) FIELD(uint32_t, meanVarSize) FIELD(uint32_t, meanTmpTensorPos)  \
  FIELD(uint32_t, varianceTmpTensorPos) FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize)    \
  FIELD(uint32_t, firstTmpStartPos) FIELD(uint32_t, secondTmpStartPos)                             \
  FIELD(uint32_t, thirdTmpStartPos) FIELD(uint32_t, loopRound) FIELD(uint32_t, inputTailSize)      \
  FIELD(uint32_t, inputTailPos) FIELD(uint32_t, meanVarTailSize) FIELD(uint32_t, meanVarTailPos)   \
  FIELD(uint32_t, bshCurLength) FIELD(uint32_t, shCurLength) FIELD(float, firstDimValueBack)       \
  FIELD(uint32_t, castHalfRepStride) FIELD(uint32_t, shCurLengthBlockNum)                          \
  FIELD(uint32_t, castHalfOutRepStride)

#define TILEBENCH_GROUP_NORM_TILING(FIELD)                                                         \
  FIELD(uint32_t, n) FIELD(uint32_t, c) FIELD(uint32_t, hw) FIELD(uint32_t, g) FIELD(uint32_t, d)  \
  FIELD(uint32_t, hwAlignSize) FIELD(uint32_t, dhwAlignSize) FIELD(uint32_t, inputXSize)           \
  FIELD(uint32_t, meanVarSize) FIELD(uint32_t, numberOfTmpBuf) FIELD(uint32_t, meanTmpTensorPos)   \
  FIELD(uint32_t, meanTmpTensorSize) FIELD(uint32_t, varianceTmpTensorPos)                         \
  FIELD(uint32_t, varianceTmpTensorSize) FIELD(uint32_t, tmpBufSize) FIELD(uint32_t, oneTmpSize)   \
  FIELD(uint32_t, firstTmpStartPos) FIELD(uint32_t, secondTmpStartPos)                             \
  FIELD(uint32_t, thirdTmpStartPos) FIELD(uint32_t, loopRound) FIELD(uint32_t, inputRoundSize)     \
  FIELD(uint32_t, inputTailSize) FIELD(uint32_t, inputTailPos) FIELD(uint32_t, meanVarRoundSize)   \
  FIELD(uint32_t, meanVarTailSize) FIELD(uint32_t, meanVarTailPos) FIELD(uint32_t, bshCurLength)   \
  FIELD(uint32_t, bsCurLength) FIELD(float, factor) FIELD(bool, smallShape)

#define TILEBENCH_PAD_TILING(FIELD)                                                                \
  FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth) FIELD(uint32_t, srcOriWidth)                \
  FIELD(uint32_t, widthWithoutLastBlock) FIELD(uint32_t, blocksPerRow)                             \
  FIELD(uint32_t, heightTiling) FIELD(uint32_t, heightFractal) FIELD(uint32_t, heightFractalTail)  \
  FIELD(uint32_t, mainLoopOffset) FIELD(uint32_t, tailBlockOffset)                                 \
  FIELD(uint32_t, tmpBuffer1BlockNum) FIELD(uint32_t, tmpBuffer1RowNum)                            \
  FIELD(uint32_t, tmpBuffer2Offset) FIELD(uint32_t, widthTiling) FIELD(uint32_t, widthFractal)     \
  FIELD(uint32_t, widthFractalTail) FIELD(uint32_t, widthFractalTailAlingned)                      \
  FIELD(uint32_t, brcbTiling) FIELD(uint32_t, brcbFractal) FIELD(uint32_t, brcbFractalTail)        \
  FIELD(uint32_t, maxRepeatTimes) FIELD(uint32_t, brcbTilingRepeatTimes)                           \
  FIELD(uint32_t, brcbTilingRepeatTimesTail) FIELD(uint32_t, brcbFractalTailRepeatTimes)           \
  FIELD(uint32_t, brcbFractalTailRepeatTimesTail) FIELD(uint32_t, reserved)

#define TILEBENCH_UNPAD_TILING(FIELD)                                                              \
  FIELD(uint32_t, srcHeight) FIELD(uint32_t, srcWidth) FIELD(uint32_t, tmpBuffer1BlockNum)         \
  FIELD(uint32_t, tmpBuffer1RowNum) FIELD(uint32_t, tmpBuffer2Offset) FIELD(uint32_t, widthTiling) \
  FIELD(uint32_t, widthFractal) FIELD(uint32_t, widthFractalTail)

#define TILEBENCH_TRANSPOSE_TILING(FIELD)                                                          \
  FIELD(uint32_t, param0) FIELD(uint32_t, param1) FIELD(uint32_t, param2) FIELD(uint32_t, param3)  \
  FIELD(uint32_t, param4) FIELD(uint32_t, param5) FIELD(uint32_t, param6) FIELD(uint32_t, param7)  \
  FIELD(uint32_t, param8) FIELD(uint32_t, param9) FIELD(uint32_t, param10)                         \
  FIELD(uint32_t, param11) FIELD(uint32_t, param12) FIELD(uint32_t, param13)                       \
  FIELD(uint32_t, param14) FIELD(uint32_t, param15) FIELD(uint32_t, param16)                       \
  FIELD(uint32_t, param17)

#define TILEBENCH_TOP_K_TILING(FIELD)                                                              \
  FIELD(int32_t, tmpLocalSize) FIELD(int32_t, allDataSize) FIELD(int32_t, innerDataSize)           \
  FIELD(uint32_t, sortRepeat) FIELD(int32_t, mrgSortRepeat) FIELD(int32_t, kAlignFourBytes)        \
  FIELD(int32_t, kAlignTwoBytes) FIELD(int32_t, maskOffset)                                        \
  FIELD(int32_t, maskVreducev2FourBytes) FIELD(int32_t, maskVreducev2TwoBytes)                     \
  FIELD(int32_t, mrgSortSrc1offset) FIELD(int32_t, mrgSortSrc2offset)                              \
  FIELD(int32_t, mrgSortSrc3offset) FIELD(int32_t, mrgSortTwoQueueSrc1Offset)                      \
  FIELD(int32_t, mrgFourQueueTailPara1) FIELD(int32_t, mrgFourQueueTailPara2)                      \
  FIELD(int32_t, srcIndexOffset) FIELD(uint32_t, copyUbToUbBlockCount)                             \
  FIELD(int32_t, topkMrgSrc1MaskSizeOffset) FIELD(int32_t, topkNSmallSrcIndexOffset)               \
  FIELD(uint32_t, vreduceValMask0) FIELD(uint32_t, vreduceValMask1)                                \
  FIELD(uint32_t, vreduceIdxMask0) FIELD(uint32_t, vreduceIdxMask1)                                \
  FIELD(uint16_t, vreducehalfValMask0) FIELD(uint16_t, vreducehalfValMask1)                        \
  FIELD(uint16_t, vreducehalfValMask2) FIELD(uint16_t, vreducehalfValMask3)                        \
  FIELD(uint16_t, vreducehalfValMask4) FIELD(uint16_t, vreducehalfValMask5)                        \
  FIELD(uint16_t, vreducehalfValMask6) FIELD(uint16_t, vreducehalfValMask7)

// STRUCT(name, its list of fields) for each.
#define TILEBENCH_LIBRARY_TILINGS(STRUCT)                                \
  STRUCT(TCubeTiling, TILEBENCH_CUBE_TILING)                             \
  STRUCT(SoftMaxTiling, TILEBENCH_SOFTMAX_TILING)                        \
  STRUCT(LogSoftMaxTiling, TILEBENCH_SOFTMAX_TILING)                     \
  STRUCT(RmsNormTiling, TILEBENCH_RMS_NORM_TILING)                       \
  STRUCT(LayerNormTiling, TILEBENCH_LAYER_NORM_TILING)                   \
  STRUCT(LayerNormSeparateTiling, TILEBENCH_LAYER_NORM_SEPARATE_TILING)  \
  STRUCT(DeepNormTiling, TILEBENCH_LAYER_NORM_TILING)                    \
  STRUCT(LayerNormGradTiling, TILEBENCH_LAYER_NORM_GRAD_TILING)          \
  STRUCT(LayerNormGradBetaTiling, TILEBENCH_LAYER_NORM_GRAD_BETA_TILING) \
  STRUCT(BatchNormTiling, TILEBENCH_BATCH_NORM_TILING)                   \
  STRUCT(GroupNormTiling, TILEBENCH_GROUP_NORM_TILING)                   \
  STRUCT(PadTiling, TILEBENCH_PAD_TILING)                                \
  STRUCT(UnPadTiling, TILEBENCH_UNPAD_TILING)                            \
  STRUCT(ConfusionTransposeTiling, TILEBENCH_TRANSPOSE_TILING)           \
  STRUCT(TopkTiling, TILEBENCH_TOP_K_TILING)
// clang-format on

namespace AscendC {

// NORMAL pads each row of the results to a block, and has one row of indices for all. NSMALL packs
// the results, and has indices for each row.
enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };
// R is the axis that is reduced.
enum class ReducePattern : uint32_t { AR, RA };
struct TransDataConfig {
  DataFormat srcFormat;
  DataFormat dstFormat;
};

#define TILEBENCH_DECLARE_FIELD(Type, name) Type name = 0;
#define TILEBENCH_DECLARE_STRUCT(Name, FIELDS) \
  struct Name {                                \
    FIELDS(TILEBENCH_DECLARE_FIELD)            \
  };                                           \
  namespace tiling {                           \
  using AscendC::Name;                         \
  }
TILEBENCH_LIBRARY_TILINGS(TILEBENCH_DECLARE_STRUCT)
#undef TILEBENCH_DECLARE_STRUCT
#undef TILEBENCH_DECLARE_FIELD

}  // namespace AscendC
