// Kernels that each break one rule of a copy or of the cube, and their sound twins.
#include <bit>

#include "tilebench/toolkit/ascendc/test_twins.h"

namespace tilebench::copy_cube_faults {
namespace {

using namespace AscendC;  // NOLINT(google-build-using-namespace): as kernels are written
using enum FindingKind;

const LaunchConfig kVectorCore{LaunchKind::kVector};
const LaunchConfig kCubeCore{LaunchKind::kCube};
const LaunchConfig kMixed{LaunchKind::kMix};

template <typename T>
LocalTensor<T> At(TPosition position, int offset = 0) {
  return LocalTensor<T>(position, offset, 0);
}

// 16 KiB of zeros.
template <typename T>
LocalTensor<T> Loaded(const TestChip& chip, TPosition position = TPosition::VECIN) {
  const LocalTensor<T> tensor = At<T>(position);
  DataCopy(tensor, chip.Global<T>(0), (16 << 10) / sizeof(T));
  PipeBarrier<PIPE_ALL>();
  return tensor;
}

template <typename T = half>
void LoadFactors(const TestChip& chip) {
  const LocalTensor<T> l1 = Loaded<T>(chip, TPosition::A1);
  LoadData(At<T>(TPosition::A2), l1, {0, 8, 1});
  LoadData(At<T>(TPosition::B2), l1, {0, 8, 1});
  PipeBarrier<PIPE_ALL>();
}

template <typename Sum = float, typename T = half>
LocalTensor<Sum> Product(const MmadParams& params) {
  Mmad(At<Sum>(TPosition::CO1), At<T>(TPosition::A2), At<T>(TPosition::B2), params);
  return At<Sum>(TPosition::CO1);
}

// 32 x 32 sums, ready to leave L0C.
template <typename Sum = float, typename T = half>
LocalTensor<Sum> Sums(const TestChip& chip) {
  LoadFactors<T>(chip);
  const LocalTensor<Sum> sums = Product<Sum, T>({32, 32, 32});
  PipeBarrier<PIPE_ALL>();
  return sums;
}

void DrainWithFlag(const TestChip& chip, int rows, int flag, int at = 0) {
  FixpipeParamsV220 params(32, rows, 32, 32);
  params.unitFlag = flag;
  Fixpipe(chip.Global<float>(2)[at], At<float>(TPosition::CO1), params);
}

// Of an image of 8 x 8, under a filter of one pixel.
LoadData3DParamsV2<half> Window(int channels = 16) {
  LoadData3DParamsV2<half> params;
  params.l1H = params.l1W = 8;
  params.channelSize = params.kExtension = channels;
  params.mExtension = 32;
  return params;
}
constexpr IsResetLoad3dConfig kKeepsImage{false, true};
constexpr IsResetLoad3dConfig kKeepsPadding{true, false};

TCubeTiling CompleteTiling() {
  TCubeTiling tiling{.usedCoreNum = 1, .M = 32, .N = 32, .Ka = 32};
  tiling.baseM = tiling.baseN = tiling.baseK = 32;
  tiling.depthA1 = tiling.depthB1 = tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = 1;
  return tiling;
}

using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float>;

void RunMatmul(const TestChip& chip, const TCubeTiling& tiling, bool has_bias = false,
               int workspace_bytes = 0) {
  Matmul<Halves, Halves, Floats> matmul;
  matmul.Init(&tiling);
  matmul.SetTensorA(chip.Global<half>(0));
  matmul.SetTensorB(chip.Global<half>(1));
  if (has_bias) matmul.SetBias(chip.Global<float>(0));
  matmul.SetLocalWorkspace(LocalTensor<uint8_t>(TPosition::VECCALC, 0, workspace_bytes));
  matmul.IterateAll(chip.Global<float>(2));
}

const Twins kCopies[] = {
    {"PadLengthInElements", kMisaligned, "counts bytes",
     [](const TestChip& chip, bool sound) {
       DataCopyPad(chip.Global<float>(2), Loaded<float>(chip), {1, sound ? 52 : 13, 0, 0, 0});
     },
     kVectorCore},
    {"WidePaddingValue", kIllegalInstruction, "64-bit",
     [](const TestChip& chip, bool sound) {
       DataCopyPad(UbTensor<int64_t>(0), chip.Global<int64_t>(0), {1, 8, 0, 0, 0},
                   {true, 0, 3, sound ? 0 : 1});
     },
     kVectorCore},
    {"GlobalAddressWithinAnElement", kMisaligned, "address in GM",
     [](const TestChip& chip, bool sound) {
       DataCopy(UbTensor<float>(0), chip.Global<half>(0)[sound ? 2 : 1].ReinterpretCast<float>(),
                8);
     },
     kVectorCore},
    {"ShiftUpwardInPlace", kOverlap, "the source",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip);
       sound ? DataCopy(x, x[8], 512) : DataCopy(x[8], x, 512);
     },
     kVectorCore},
    {"NzColumnsCollide", kOverlap, "twice",
     [](const TestChip& chip, bool sound) {
       DataCopy(At<half>(TPosition::A1), chip.Global<half>(0),
                {1, 32, 32, 0, 32, sound ? 32 : 16, 1, 0});
     },
     kCubeCore},
    {"InterleavedNzMatricesCollide", kOverlap, "twice",
     [](const TestChip& chip, bool sound) {
       DataCopy(At<half>(TPosition::A1), chip.Global<half>(0),
                {2, 4, 16, 64, 16, 1, 2, sound ? 48 : 32});
     },
     kCubeCore},
    {"AtomicLeftOn", kRegisterState, "atomic mode on",
     [](const TestChip& chip, bool sound) {
       SetAtomicAdd<float>();
       DataCopy(chip.Global<float>(2), Loaded<float>(chip), 64);
       if (sound) SetAtomicNone();
     },
     kVectorCore},
    {"AtomicOfAnotherType", kRegisterState, "set for float32",
     [](const TestChip& chip, bool sound) {
       sound ? SetAtomicAdd<half>() : SetAtomicAdd<float>();
       DataCopy(chip.Global<half>(2), Loaded<half>(chip), 64);
       SetAtomicNone();
     },
     kVectorCore},
    {"AtomicOfUnsigned", kIllegalInstruction, "SetAtomicMax for uint32",
     [](const TestChip&, bool sound) {
       sound ? SetAtomicMax<int32_t>() : SetAtomicMax<uint32_t>();
       SetAtomicNone();
     },
     kVectorCore},
    {"PadOnThe310P", kIllegalInstruction, "has no DataCopyPad",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip);
       sound ? DataCopy(chip.Global<float>(2), x, 8)
             : DataCopyPad(chip.Global<float>(2), x, {1, 32, 0, 0, 0});
     },
     kVectorCore, "ascend310p"},
    {"EmptyCopyOnThe310P", kIllegalInstruction, "blockLen is 0",
     [](const TestChip& chip, bool sound) {
       DataCopy(UbTensor<float>(0), chip.Global<float>(0), {1, sound ? 1 : 0, 0, 0});
     },
     kVectorCore, "ascend310p"},
};

const Twins kLoads[] = {
    {"SecondFormOnThe910B", kIllegalInstruction, "LoadData2DParamsV2",
     [](const TestChip& chip, bool sound) {
       const auto l1 = Loaded<half>(chip, TPosition::A1);
       sound
           ? LoadData(At<half>(TPosition::A2), l1, {0, 1, 1})
           : LoadData(At<half>(TPosition::A2), l1, LoadData2DParamsV2(0, 0, 1, 1, 1, 1, false, 0));
     },
     kCubeCore},
    {"TransposedFromGm", kIllegalInstruction, "transposing load",
     [](const TestChip& chip, bool sound) {
       LoadData(At<half>(TPosition::B2), chip.Global<half>(0), {0, 1, 1, 0, 0, !sound});
     },
     kCubeCore},
    {"TransposedFractalsCollide", kOverlap, "twice",
     [](const TestChip& chip, bool sound) {
       LoadDataWithTranspose(At<float>(TPosition::B2), Loaded<float>(chip, TPosition::B1),
                             {0, 2, 1, sound ? 1 : 0, 0});
     },
     kCubeCore},
    {"ImageNeverSet", kRegisterState, "SetFmatrix",
     [](const TestChip& chip, bool sound) {
       const uint8_t pads[4] = {};
       SetFmatrix(8, 8, pads, sound ? FmatrixMode::FMATRIX_LEFT : FmatrixMode::FMATRIX_RIGHT);
       LoadData<half, kKeepsImage>(At<half>(TPosition::A2), Loaded<half>(chip, TPosition::A1),
                                   Window());
     },
     kCubeCore},
    {"PaddingNeverSet", kRegisterState, "SetLoadDataPaddingValue",
     [](const TestChip& chip, bool sound) {
       auto window = Window();
       window.padList[0] = 1;
       if (sound) SetLoadDataPaddingValue(half(0));
       LoadData<half, kKeepsPadding>(At<half>(TPosition::A2), Loaded<half>(chip, TPosition::A1),
                                     window);
     },
     kCubeCore},
    {"ThreeChannels", kIllegalInstruction, "channelSize is 3",
     [](const TestChip& chip, bool sound) {
       LoadData(At<half>(TPosition::A2), Loaded<half>(chip, TPosition::A1), Window(sound ? 4 : 3));
     },
     kCubeCore},
    {"PartOfAnInnerFractal", kMisaligned, "mExtension is 20",
     [](const TestChip& chip, bool sound) {
       auto window = Window();
       window.mStartPt = sound ? 44 : 0;
       window.mExtension = 20;
       LoadData(At<half>(TPosition::A2), Loaded<half>(chip, TPosition::A1), window);
     },
     kCubeCore},
};

const Twins kProducts[] = {
    {"HalfSumsOnThe910B", kIllegalInstruction, "Mmad for float16",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       sound ? void(Product<float>({16, 16, 16})) : void(Product<half>({16, 16, 16}));
     },
     kCubeCore},
    {"BiasLostToInitialZero", kIllegalInstruction, "ignores the bias",
     [](const TestChip& chip, bool sound) {
       DataCopy(At<float>(TPosition::C2), Loaded<float>(chip, TPosition::C1), 16);
       PipeBarrier<PIPE_ALL>();
       LoadFactors(chip);
       Mmad(At<float>(TPosition::CO1), At<half>(TPosition::A2), At<half>(TPosition::B2),
            At<float>(TPosition::C2), {16, 16, 16, 0, false, !sound});
     },
     kCubeCore},
    {"UnitFlagNeverSet", kDeadlock, "no Mmad with unitFlag 3",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       Product({20, 32, 16, sound ? 3 : 2});
       DrainWithFlag(chip, 20, 3);
     },
     kCubeCore},
    {"UnitFlagSetTooEarly", kDeadlock, "last Mmad",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       Product({32, 32, 16, sound ? 2 : 3});
       PipeBarrier<PIPE_M>();
       Product({32, 32, 16, 3, false, false});
       DrainWithFlag(chip, 32, 3);
     },
     kCubeCore},
    {"UnitFlagClearedTooEarly", kDeadlock, "has cleared",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       Product({32, 32, 16, 3});
       DrainWithFlag(chip, 32, sound ? 2 : 3);
       DrainWithFlag(chip, 32, 3, 1024);
     },
     kCubeCore},
    {"UnitFlagsLeftSet", kRegisterState, "unit flags",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       Product({32, 32, 16, 3});
       DrainWithFlag(chip, 16, 3);
       if (sound) SetFixPipeConfig(At<uint64_t>(TPosition::CO1), true);
     },
     kCubeCore},
    {"NextProductIgnoresUnitFlags", kMissingSync, "FIX_M",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       Product({32, 32, 16, 3});
       DrainWithFlag(chip, 32, 3);
       Product({32, 32, 16, sound ? 2 : 0});
     },
     kCubeCore},
};

const Twins kDrains[] = {
    {"RowsCollide", kOverlap, "twice",
     [](const TestChip& chip, bool sound) {
       Fixpipe(chip.Global<float>(2), Sums(chip), FixpipeParamsV220(32, 32, 32, sound ? 32 : 16));
     },
     kCubeCore},
    {"FloatsIntoL1", kIllegalInstruction, "Fixpipe (to L1)",
     [](const TestChip& chip, bool sound) {
       FixpipeParamsV220 params(32, 32, 32, 64);
       params.quantPre = sound ? F322F16 : NoQuant;
       const auto sums = Sums(chip);
       sound ? Fixpipe<half, float, CFG_NZ>(At<half>(TPosition::A1), sums, params)
             : Fixpipe<float, float, CFG_NZ>(At<float>(TPosition::A1), sums, params);
     },
     kCubeCore},
    {"MatricesNeverSet", kRegisterState, "SetFixpipeNz2ndFlag",
     [](const TestChip& chip, bool sound) {
       if (sound) SetFixpipeNz2ndFlag(1, 0, 0);
       DataCopy(chip.Global<float>(2), Sums(chip),
                DataCopyCO12DstParams(32, 32, 32, 32, NoQuant, 0, false, true));
     },
     kCubeCore},
    {"ScaleNeverSet", kRegisterState, "SetFixpipePreQuantFlag",
     [](const TestChip& chip, bool sound) {
       if (sound) SetFixpipePreQuantFlag(std::bit_cast<uint32_t>(1.0F));
       DataCopy(chip.Global<half>(2), Sums<int32_t, int8_t>(chip),
                DataCopyCO12DstParams(32, 32, 32, 32, DEQF16, 0, false, false));
     },
     kCubeCore},
    {"ScaleWithTheBitsOfAHalf", kIllegalInstruction, "subnormal",
     [](const TestChip& chip, bool sound) {
       FixpipeParamsV220 params(32, 32, 32, 32);
       params.quantPre = DEQF16;
       params.deqScalar = sound ? 0x3F800000 : 0x3C00;
       Fixpipe(chip.Global<half>(2), Sums<int32_t, int8_t>(chip), params);
     },
     kCubeCore},
    {"BlockModeLeftOut", kIllegalInstruction, "blockMode",
     [](const TestChip& chip, bool sound) {
       DataCopy(UbTensor<float>(0), Sums(chip), {1, 4, 0, 0},
                {sound ? BlockMode::BLOCK_MODE_MATRIX : BlockMode::BLOCK_MODE_NORMAL});
     },
     kCubeCore, "ascend310p"},
    {"SumsTakenBeforeTheyExist", kMissingSync, "M_V",
     [](const TestChip& chip, bool sound) {
       LoadFactors(chip);
       const auto sums = Product({32, 32, 32});
       if (sound) {
         SetFlag<HardEvent::M_V>(0);
         WaitFlag<HardEvent::M_V>(0);
       }
       DataCopy(UbTensor<float>(0), sums, {1, 4, 0, 0}, {BlockMode::BLOCK_MODE_MATRIX});
     },
     kCubeCore, "ascend310p"},
};

const Twins kMatmuls[] = {
    {"BiasWithoutIsBias", kIllegalInstruction, "isBias",
     [](const TestChip& chip, bool sound) {
       TCubeTiling tiling = CompleteTiling();
       tiling.isBias = sound ? 1 : 0;
       RunMatmul(chip, tiling, true);
     },
     kCubeCore},
    {"DoubledTileOverflowsL0C", kBufferOverflow, "dbL0C",
     [](const TestChip& chip, bool sound) {
       TCubeTiling tiling = CompleteTiling();
       tiling.baseM = 128;
       tiling.baseN = 256;
       tiling.dbL0C = sound ? 1 : 2;
       RunMatmul(chip, tiling);
     },
     kCubeCore},
    {"RaggedBase", kMisaligned, "baseM is 24",
     [](const TestChip& chip, bool sound) {
       TCubeTiling tiling = CompleteTiling();
       tiling.baseM = sound ? 16 : 24;
       RunMatmul(chip, tiling);
     },
     kCubeCore},
    {"NoLocalWorkspaceOnThe310P", kBufferOverflow, "SetLocalWorkspace",
     [](const TestChip& chip, bool sound) {
       RunMatmul(chip, CompleteTiling(), false, sound ? 4096 : 0);
     },
     kCubeCore, "ascend310p"},
};

template <typename Product>
void Prepare(Product& matmul, const TestChip& chip, const TCubeTiling& tiling) {
  matmul.Init(&tiling);
  matmul.SetTensorA(chip.Global<half>(0));
  matmul.SetTensorB(chip.Global<half>(1));
  matmul.SetLocalWorkspace(LocalTensor<uint8_t>(TPosition::VECCALC, 0, 4096));
}

constexpr FixpipeConfig kRowsToUb{CO2Layout::ROW_MAJOR, true};

const Twins kMatmulUse[] = {
    {"SecondObjectBeforeEnd", kQueueMisuse, "End",
     [](const TestChip& chip, bool sound) {
       Matmul<Halves, Halves, Floats> first;
       Matmul<Halves, Halves, Floats> second;
       Prepare(first, chip, CompleteTiling());
       Prepare(second, chip, CompleteTiling());
       first.IterateAll(chip.Global<float>(2));
       if (sound) first.End();
       second.IterateAll(chip.Global<float>(2)[1024]);
       second.End();
     },
     kCubeCore},
    {"FloatsNotTransposedAsTheirTypeSays", kIllegalInstruction, "ISTRANS",
     [](const TestChip& chip, bool sound) {
       const TCubeTiling tiling = CompleteTiling();
       Matmul<MatmulType<TPosition::GM, CubeFormat::ND, float, true>, Floats, Floats> matmul;
       matmul.Init(&tiling);
       matmul.SetTensorA(chip.Global<float>(0), sound);
       matmul.SetTensorB(chip.Global<float>(1));
       matmul.IterateAll(chip.Global<float>(2));
     },
     kCubeCore},
    {"RaggedRowsOnThe310P", kMisaligned, "32 bytes",
     [](const TestChip& chip, bool sound) {
       TCubeTiling tiling = CompleteTiling();
       tiling.N = sound ? 24 : 20;
       RunMatmul(chip, tiling, false, 4096);
     },
     kCubeCore, "ascend310p"},
    {"AsynchronousOnThe310B", kIllegalInstruction, "asynchronous",
     [](const TestChip& chip, bool sound) {
       Matmul<Halves, Halves, Floats> matmul;
       Prepare(matmul, chip, CompleteTiling());
       const auto c = chip.Global<float>(2);
       sound ? matmul.IterateAll(c) : matmul.IterateAll<false>(c);
     },
     kCubeCore, "ascend310b"},
    {"TileLargerThanItsBuffer", kOutOfBounds, "past its buffer",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       Matmul<Halves, Halves, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> matmul;
       REGIST_MATMUL_OBJ(&pipe, chip.Host<uint8_t>(1) + (1 << 19), matmul);
       Prepare(matmul, chip, CompleteTiling());
       TBuf<TPosition::VECIN> tile;
       pipe.InitBuffer(tile, sound ? 4096 : 2048);
       while (matmul.Iterate()) matmul.GetTensorC(tile.Get<float>(), 0, true);
     },
     kMixed},
    {"ResultReadBeforeWaitIterateAll", kCoreRace, "IterateAll",
     [](const TestChip& chip, bool sound) {
       Matmul<Halves, Halves, Floats> matmul;
       REGIST_MATMUL_OBJ(nullptr, nullptr, matmul);
       Prepare(matmul, chip, CompleteTiling());
       const auto c = chip.Global<float>(2)[GetSubBlockIdx() * 1024];
       matmul.IterateAll<false>(c, 0, false, true);
       if (sound) matmul.WaitIterateAll();
       DataCopy(UbTensor<float>(0), c, 1024);
       if (!sound) matmul.WaitIterateAll();
     },
     kMixed},
};

const Twins kPlacement[] = {
    {"HalvedTileWithACast", kIllegalInstruction, "dualDstCtl",
     [](const TestChip& chip, bool sound) {
       FixpipeParamsArch3510<> params(32, 32, 32, 32);
       params.quantPre = F322F16;
       params.dualDstCtl = sound ? 0 : 1;
       Fixpipe<half, float, kRowsToUb>(UbTensor<half>(0), Sums(chip), params);
     },
     kMixed, "ascend950"},
    {"IntoUbWithoutIsToUb", kIllegalInstruction, "isToUB",
     [](const TestChip& chip, bool sound) {
       const FixpipeParamsArch3510<> params(32, 32, 32, 32);
       const auto sums = Sums(chip);
       sound ? Fixpipe<float, float, kRowsToUb>(UbTensor<float>(0), sums, params)
             : Fixpipe(UbTensor<float>(0), sums, params);
     },
     kMixed, "ascend950"},
    {"RaggedRowsIntoUb", kMisaligned, "nSize",
     [](const TestChip& chip, bool sound) {
       Fixpipe<float, float, kRowsToUb>(UbTensor<float>(0), Sums(chip),
                                        FixpipeParamsArch3510<>(sound ? 24 : 20, 32, 32, 32));
     },
     kMixed, "ascend950"},
    {"RowMajorMatricesCollide", kOverlap, "twice",
     [](const TestChip& chip, bool sound) {
       Fixpipe(chip.Global<float>(2), Sums(chip),
               FixpipeParamsV220(16, 32, 32, 32, false, NoQuant, 0, 2, 2, sound ? 16 : 8, 0));
     },
     kCubeCore},
    {"LoadIntoHalfAFractal", kMisaligned, "512",
     [](const TestChip& chip, bool sound) {
       LoadData(At<half>(TPosition::A2)[sound ? 256 : 128], Loaded<half>(chip, TPosition::A1),
                {0, 1, 1});
     },
     kCubeCore},
    {"StrideNeverSet", kRegisterState, "SetLoadDataRepeatWithStride",
     [](const TestChip& chip, bool sound) {
       if (sound) SetLoadDataRepeatWithStride({.dstStride = 2});
       LoadDataWithStride(At<half>(TPosition::A2), Loaded<half>(chip, TPosition::A1), Window());
     },
     kCubeCore, "ascend950"},
};

class CopyOrCubeFault : public testing::TestWithParam<Twins> {};

TEST_P(CopyOrCubeFault, IsFoundAndItsTwinIsClean) { CheckTwins(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Copies, CopyOrCubeFault, testing::ValuesIn(kCopies), NameOf);
INSTANTIATE_TEST_SUITE_P(Loads, CopyOrCubeFault, testing::ValuesIn(kLoads), NameOf);
INSTANTIATE_TEST_SUITE_P(Products, CopyOrCubeFault, testing::ValuesIn(kProducts), NameOf);
INSTANTIATE_TEST_SUITE_P(Drains, CopyOrCubeFault, testing::ValuesIn(kDrains), NameOf);
INSTANTIATE_TEST_SUITE_P(Matmuls, CopyOrCubeFault, testing::ValuesIn(kMatmuls), NameOf);
INSTANTIATE_TEST_SUITE_P(MatmulUse, CopyOrCubeFault, testing::ValuesIn(kMatmulUse), NameOf);
INSTANTIATE_TEST_SUITE_P(Placement, CopyOrCubeFault, testing::ValuesIn(kPlacement), NameOf);

}  // namespace
}  // namespace tilebench::copy_cube_faults
